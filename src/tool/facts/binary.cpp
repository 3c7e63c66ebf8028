// The questions about a file that need both its host code and its device code.
#include "tool/facts/binary.hpp"

#include <cuconst/detail/declaration.h>

#include <algorithm>
#include <filesystem>

#include "names/names.hpp"
#include "tool/device/fatbin.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {

binary::binary(std::unique_ptr<loaded_code> code, std::string name, progress report_progress)
    : host_(std::move(code)),
      name_(std::move(name)),
      report_progress_(std::move(report_progress)),
      device_(host_.registered(),
              [this] { report_progress_("unpacked " + counted(unpacked_++, "module") + " of " + name_); }),
      shared_names_(host_.shared_names()) {
  if (is_repaired() && host_.is_linked() && !host_.is_wrapped())
    throw error(name_ + ": has the repair of cuconst 0.2; link it again with this version");
  for (const shared_declaration& each : host_.registered().shared) {
    sharing_.emplace(each.placeholder, &each);
    headers_with_macro_.insert(base_name(each.file));
  }
}

std::vector<std::string> binary::unjudged() const {
  // Under -rdc, a module with no variables of its own can use those of the others.
  const bool has_linked_variables = any(
      modules(), [](const registered_module& each) { return each.relocatable && !each.variables.empty(); });
  std::map<std::string, std::size_t> unreadable;  // by cause
  std::size_t far = 0;
  for (const registered_module& module : modules()) {
    for (const registered_variable& variable : module.variables) far += variable.far ? 1 : 0;
    const bool may_use_others = module.relocatable && has_linked_variables && !module.kernels.empty();
    if (module.variables.empty() && !may_use_others) continue;
    const std::string cause = why_unreadable(fatbin_entries(module.container));
    if (!cause.empty()) ++unreadable[cause];
  }
  std::vector<std::string> sentences;
  sentences.reserve(unreadable.size());
  for (const auto& [cause, count] : unreadable)
    sentences.push_back(name_ + ": the device code of " + counted(count, "module") + " is only " + cause);
  if (far != 0) {
    sentences.push_back(name_ + ": the large code model (-mcmodel) hides the uses of " +
                        counted(far, "variable"));
  }
  if (const std::size_t count = host_.registered().unexplained) {
    sentences.push_back(name_ + ": the registration of " + counted(count, "module") +
                        " cannot be followed, as happens with the large code model (-mcmodel=large)");
  }
  return sentences;
}

std::vector<gap> binary::unknown_code() const {
  std::vector<gap> found;
  if (const std::size_t count = host_.registered().stray) {
    found.push_back({&gaps::unknown_code, count,
                     name_ + ": has the device code of " + counted(count, "module") +
                         " that is not registered in any way that this version of cuconst knows"});
  }
  const std::size_t count = count_if(modules(), [](const registered_module& each) {
    return !all(fatbin_entries(each.container), std::mem_fn(&fatbin_entry::is_of_known_kind));
  });
  if (count != 0) {
    found.push_back({&gaps::unknown_code, count,
                     name_ + ": some of the device code of " + counted(count, "module") +
                         " is of a kind that this version of cuconst does not know, and was not read"});
  }
  return found;
}

std::vector<std::string> binary::shared_names() const {
  std::vector<std::string> result;
  if (!shared_names_) return result;
  for (const std::string_view name : *shared_names_) result.push_back(names::without_spaces(name));
  return result;
}

const std::string& binary::source_of(std::size_t module) {
  std::string& source = sources_[module];
  if (source.empty()) source = host_.source_of(modules()[module]);
  if (source.empty()) source = device_.module(module).source;
  if (source.empty()) {
    const std::string file(short_name(host_.file_of(modules()[module])));
    source = host_.is_linked() ? "module " + std::to_string(module + 1) + " of " + file : file;
  }
  return source;
}

const shared_declaration* binary::sharing_of(std::uint64_t placeholder) const {
  const auto found = sharing_.find(placeholder);
  return found != sharing_.end() ? found->second : nullptr;
}

// Without a symbol, the macro's own text has no namespaces. But a .cu file may have seen the same line.
std::string binary::name_of_placeholder(const shared_declaration& declared) const {
  if (!declared.symbol.empty()) return names::printed(declared.symbol.substr(0, declared.symbol.find('.')));
  for (const registered_module& module : modules()) {
    for (const registered_variable& variable : module.variables) {
      const shared_declaration* twin = sharing_of(variable.placeholder);
      if (twin != nullptr && twin->line == declared.line && twin->written == declared.written &&
          base_name(twin->file) == base_name(declared.file)) {
        return names::printed(variable.name);
      }
    }
  }
  return declared.written;
}

std::vector<std::pair<std::string, registered_copy>> binary::copies() {
  std::vector<std::pair<std::string, registered_copy>> found;
  // Under -rdc, every file that sees an inline variable registers the same placeholder.
  std::unordered_set<std::uint64_t> placeholders;
  for (std::size_t index = 0; index < modules().size(); ++index) {
    for (const registered_variable& variable : modules()[index].variables) {
      // Thrust and libcu++ put dozens of empty tag objects into every file.
      const bool is_tag = variable.read_only && variable.size == 1 && !variable.constant;
      if (is_tag || !placeholders.insert(variable.placeholder).second) continue;
      found.push_back({names::printed(variable.name), {this, index, &variable}});
    }
  }
  for (const shared_declaration& declared : host_.registered().shared) {
    if (declared.locate != 0 || !placeholders.insert(declared.placeholder).second) continue;
    const registered_variable* variable = keep(declared.written, declared.placeholder, declared.size);
    found.push_back({name_of_placeholder(declared), {this, registered_copy::no_module, variable}});
  }
  return found;
}

const registered_variable* binary::keep(const std::string& name, std::uint64_t placeholder,
                                        std::uint64_t size, bool constant) {
  auto& [own_name, variable] = made_up_.emplace_back(name, registered_variable());
  variable = {own_name, placeholder, size, constant};
  return &variable;
}

declaration binary::declaration_of(const registered_copy& registered) {
  const std::uint64_t placeholder = registered.variable->placeholder;
  if (!registered.has_storage() || placeholder == 0) return {};
  return host_.declaration_of(placeholder, modules()[registered.module]);
}

copy binary::facts_of(const registered_copy& registered) const {
  const registered_variable& variable = *registered.variable;
  copy facts;
  facts.binary = name_;
  facts.size = variable.size;
  facts.constant = variable.constant;
  facts.read_only = variable.read_only;
  facts.was_extern = variable.was_extern;
  if (!registered.has_storage()) {
    facts.storage = storage_kind::none;
  } else if (variable.placeholder == 0) {
    facts.storage =
        is_function_static(variable.name) ? storage_kind::in_function : storage_kind::unregistered;
  } else if (modules()[registered.module].relocatable) {
    facts.storage = storage_kind::device_link;
  }
  if (is_repaired()) facts.repair = repair_state::relinked;
  facts.is_loose = !host_.is_linked();
  // The repair brings the wrappers, but not the headers.
  facts.has_library = !sharing_.empty() || (host_.is_wrapped() && !is_repaired());
  const shared_declaration* shared = sharing_of(variable.placeholder);
  if (shared != nullptr && (shared->flags & CUCONST_POINTS_TO_CODE) != 0) facts.holds_code = answer::yes;
  return facts;
}

void binary::add_link_facts(const registered_copy& registered, copy& to) {
  if (to.is_device_linked() && !device_.is_backed(registered.variable->name))
    to.storage = storage_kind::outside_section;
}

void binary::add_device_facts(const registered_copy& registered, copy& to) {
  if (!registered.has_storage()) return;
  const device_module& module = device_.module(registered.module);
  const device_copy& found = device_.copy(registered.module, registered.variable->name);
  to.initial = found.initial;
  to.has_kernels = module.has_kernels;
  if (to.is_in_function()) to.size = found.size;
  if (to.holds_code == answer::no && found.may_hold_code()) to.holds_code = answer::maybe;
  const bool may_be_used_unseen = !found.defined || (found.pointed_to && !to.constant);
  if (may_be_used_unseen && !to.is_open()) to.unseen = unseen_users::anyone;
  // Under -rdc, relocations name every use of a constant.
  if (module.form == code_form::cubin && !(to.is_device_linked() && to.constant)) {
    to.code = module.is_too_old    ? module_code::old_machine_code
              : module.is_of_tiles ? module_code::tile_machine_code
                                   : module_code::machine_code;
  }
}

void binary::add_origin(const registered_copy& registered, copy& to) {
  const shared_declaration* shared = sharing_of(registered.variable->placeholder);
  if (shared != nullptr) to.by_macro.at = place_of({shared->file, shared->line});
  if (shared != nullptr && !registered.has_storage()) {
    to.source = base_name(shared->unit);
    to.binary = host_.file_at(shared->address);
    return;
  }
  const declaration declared = declaration_of(registered);
  to.source = source_of(registered.module);
  to.binary = host_.file_of(modules()[registered.module]);
  to.declaration = place_of(declared.place);
  to.header_has_macro = headers_with_macro_.count(base_name(declared.place.file)) != 0;
  to.extern_declaration = place_of(declared.extern_place);
  to.has_anonymous_type = declared.has_anonymous_type;
  to.starts_with_float = declared.starts_with_float;
  if (to.holds_code != answer::yes && declared.holds_function_pointer.has_value()) {
    to.holds_code = *declared.holds_function_pointer ? answer::yes : answer::no;
  }
}

std::string binary::header_of(const registered_copy& registered) {
  const std::string& file = sharing_of(registered.variable->placeholder)->file;
  if (starts_with(file, "/")) return file;
  if (!registered.has_storage()) return {};
  const std::string folder = host_.build_folder_of(modules()[registered.module]);
  return starts_with(folder, "/") ? folder + "/" + file : "";
}

place binary::place_of(const source_line& line) {
  const auto [known, added] = real_paths_.try_emplace(line.file, line.file);
  if (added && starts_with(line.file, "/")) {
    std::error_code missing;
    const std::filesystem::path real = std::filesystem::canonical(line.file, missing);
    // Content-addressed stores link a source's name to a meaningless one.
    if (!missing && real.filename() == base_name(line.file)) known->second = real;
  }
  return {known->second, line.line};
}

bool binary::is_filled(std::size_t module, const registered_variable& constant) {
  const auto may_write = [](const placeholder_use& use) { return use.kind != placeholder_use::form::read; };
  return any(host_.uses_of(constant.placeholder), may_write) || sharing_of(constant.placeholder) != nullptr ||
         is_repaired() || device_.copy(module, constant.name).initial != 0;
}

bool binary::has_other_filled_constant(const registered_copy& registered) {
  const std::size_t module = registered.module;
  const auto [filled, is_new] = filled_constants_.try_emplace(module);
  if (is_new) {
    // Those that are not registered are the tables of device functions.
    filled->second = device_.module(module).constants;
    for (const registered_variable& each : modules()[module].variables) {
      if (each.constant && filled->second != 0 && !is_filled(module, each)) --filled->second;
    }
  }
  return filled->second > (is_filled(module, *registered.variable) ? 1 : 0);
}

}  // namespace cuconst::tool
