// Works out what a refused call was given, and which variable the program meant by that.
#include "names/names.hpp"
#include "tool/device/fatbin.hpp"
#include "tool/run/files_of_run.hpp"

namespace cuconst::tool {
namespace {

using argument = refused_call::argument;

struct meaning {
  argument passed = argument::other;
  std::optional<registered_copy> variable = {};
  std::uint64_t offset = 0;
  std::string name = {};  // if it was given as a string
};

std::optional<meaning> as_name(const pointer_target& target, files_of_run& files) {
  if (target.text.empty()) return std::nullopt;
  for (const registered_copy& each : files.copies_named(target.text)) {
    if (each.has_storage()) return meaning{argument::name, each};
  }
  // A few bytes of a number can look like a name.
  const bool is_literal = !target.in_file.file.empty() && target.text.size() > 3;
  return is_literal ? std::optional(meaning{argument::name, {}, 0, target.text}) : std::nullopt;
}

meaning meaning_of(const observed_call& seen, files_of_run& files) {
  if (const auto variable = files.find(seen.target.in_file)) {
    const std::uint64_t offset = seen.target.in_file.address - variable->variable->placeholder;
    return {!seen.by_symbol ? argument::placeholder
            : offset != 0   ? argument::part
                            : argument::variable,
            variable, offset};
  }
  if (!seen.target.copy.device_name.empty()) {
    return {seen.by_symbol ? argument::address_as_symbol : argument::variable, files.find(seen.target.copy),
            seen.target.offset_in_copy};
  }
  if (!seen.by_symbol) return {};
  if (const auto variable = files.find(seen.pointee.in_file)) return {argument::pointer, variable};
  if (!seen.pointee.copy.device_name.empty())
    return {argument::address_as_symbol, files.find(seen.pointee.copy)};
  for (const pointer_target* target : {&seen.target, &seen.pointee}) {
    if (const auto found = as_name(*target, files)) return *found;
  }
  return {seen.target.in_file.file.empty() ? argument::other : argument::global};
}

// The engine looks up copies that it may not need, and says so itself if it cannot do without one.
bool is_look_up_by_engine(const observed_call& seen, const meaning& meant, files_of_run& files) {
  if (!seen.is_look_up || meant.passed != argument::variable || !meant.variable) return false;
  binary& owner = *meant.variable->binary;
  const shared_declaration* shared = owner.sharing_of(meant.variable->variable->placeholder);
  if (shared == nullptr) return files_of_run::is_shared(*meant.variable) && files.passes_cuconst(seen.stack);
  const address_range* locate = owner.host().function_at(shared->locate);
  return locate != nullptr && any(seen.stack, [&](const file_address& frame) {
           return frame.file == owner.name() && locate->holds(frame.address - 1);
         });
}

std::vector<std::string> architectures_for(const registered_copy& variable) {
  const registrations& registered = variable.binary->host().registered();
  const registered_module& module = registered.modules[variable.module];
  const bool is_linked = module.relocatable && registered.device_links.size() == 1;
  return architectures_of(is_linked ? registered.device_links[0] : module.container);
}

}  // namespace

std::optional<refused_call> facts_of(const observed_call& seen, files_of_run& files) {
  refused_call call;
  call.caller = files.caller_in(seen.stack);
  const meaning meant = meaning_of(seen, files);
  if (!seen.by_symbol && !meant.variable) return std::nullopt;
  if (is_look_up_by_engine(seen, meant, files)) return std::nullopt;
  call.seen = seen;
  call.passed = meant.passed;
  call.argument_offset = meant.offset;
  call.variable = meant.name;
  if (!call.caller.at.file.empty()) call.caller.source = base_name(call.caller.at.file);
  if (meant.variable) {
    call.variable = names::printed(meant.variable->variable->name);
    call.subject = files_of_run::facts_of(*meant.variable);
    call.architectures = architectures_for(*meant.variable);
  }
  return call;
}

}  // namespace cuconst::tool
