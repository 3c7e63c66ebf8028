// A copy is found among a file's registrations by its fat binary and its device name. Under -rdc the fat
// binary is the device link's, but then the device name is unique by itself.
#include "tool/run/files_of_run.hpp"

#include "names/names.hpp"
#include "tool/device/device_names.hpp"
#include "tool/device/nvidia_libraries.hpp"
#include "tool/host/known_calls.hpp"

namespace cuconst::tool {
namespace {

// A wheel may have renamed it.
bool is_cuconst_library(std::string_view path) {
  const std::string_view name = base_name(path);
  return starts_with(name, "libcuconst.") || starts_with(name, "libcuconst-");
}

bool is_in_program(const file_address& frame) {
  return !frame.file.empty() && !is_nvidia_library(frame.file) && !is_cuconst_library(frame.file);
}

// <<<>>> calls a host function with the kernel's name, which calls others that nvcc or clang has made.
bool is_stub_of(const std::string& kernel, std::string_view function) {
  return function.find("__device_stub_") != std::string_view::npos ||
         names::printed(std::string(function)) == names::printed(kernel);
}

}  // namespace

binary* files_of_run::open(const std::string& path) {
  const auto [found, is_new] = files_.try_emplace(path);
  open_file& file = found->second;
  try {
    if (is_new && file.input.emplace(path).is_linked()) {
      file.binary.emplace(load(*file.input), path, [](const std::string&) {});
      for (auto& each : file.binary->copies()) file.copies.insert(std::move(each));
    }
  } catch (const error&) {
    // What the observer saw is enough for a finding.
  }
  return file.binary ? &*file.binary : nullptr;
}

std::optional<registered_copy> files_of_run::find(const observed_copy& observed) {
  binary* owner = open(observed.module.file);
  if (owner == nullptr) return std::nullopt;
  for (const std::size_t module : owner->host().modules_in(observed.module.address)) {
    for (const registered_variable& variable : owner->modules()[module].variables) {
      if (variable.name == observed.device_name) return registered_copy{owner, module, &variable};
    }
  }
  return std::nullopt;
}

std::optional<registered_copy> files_of_run::find(const file_address& address) {
  if (!is_in_program(address) || open(address.file) == nullptr) return std::nullopt;
  for (const auto& [name, each] : files_[address.file].copies) {
    if (each.has_storage() && address.address - each.variable->placeholder < each.variable->size) return each;
  }
  return std::nullopt;
}

std::vector<registered_copy> files_of_run::copies_named(const std::string& name) {
  std::vector<registered_copy> found;
  for (const auto& [path, file] : files_) {
    for (auto [each, end] = file.copies.equal_range(name); each != end; ++each) found.push_back(each->second);
  }
  return found;
}

copy files_of_run::facts_of(const registered_copy& registered) {
  binary& owner = *registered.binary;
  copy facts = owner.facts_of(registered);
  facts.unseen = unseen_users::anyone;  // its uses are not looked at
  for (const auto step : {&binary::add_link_facts, &binary::add_device_facts, &binary::add_origin}) {
    try {
      (owner.*step)(registered, facts);
    } catch (const error&) {
      // The device code cannot be read, and the observer has said so.
    }
  }
  return facts;
}

bool files_of_run::is_shared(const registered_copy& registered) {
  return registered.binary->sharing_of(registered.variable->placeholder) != nullptr ||
         is_shared_by_repair(registered);
}

bool files_of_run::is_shared_by_repair(const registered_copy& registered) {
  const std::string name = names::without_spaces(names::printed(registered.variable->name));
  return any(registered.binary->shared_names(),
             [&](const std::string& each) { return each == name || each == "*"; });
}

party files_of_run::caller_in(const observed_stack& stack, const std::string& kernel) {
  party caller;
  std::string bare_name = kernel.empty() ? "" : kernel_name(kernel);
  bare_name = bare_name.substr(0, bare_name.find('<'));
  bare_name.erase(0, bare_name.rfind(':') + 1);
  for (const file_address& frame : stack) {
    if (!is_in_program(frame)) continue;
    if (caller.binary.empty()) caller.binary = frame.file;
    binary* owner = frame.file == caller.binary ? open(frame.file) : nullptr;
    if (owner == nullptr) break;
    // A return address may belong to the line after the call.
    const std::string_view function = owner->host().function_name_at(frame.address - 1);
    if (is_cuconst_function(function) || (!kernel.empty() && is_stub_of(kernel, function))) continue;
    caller.at = owner->place_of(owner->host().own_line_of(frame.address - 1, bare_name));
    if (!caller.at.file.empty()) break;
  }
  return caller;
}

bool files_of_run::passes_cuconst(const std::vector<file_address>& stack) {
  for (const file_address& frame : stack) {
    if (is_cuconst_library(frame.file)) return true;
    if (!is_in_program(frame)) continue;
    binary* owner = open(frame.file);
    return owner != nullptr && owner->host().is_wrapped();
  }
  return false;
}

std::vector<gap> files_of_run::debug_gaps() {
  std::vector<gap> found;
  for (auto& [path, file] : files_) {
    if (file.binary) append(found, file.binary->host().debug_gaps());
  }
  return found;
}

}  // namespace cuconst::tool
