// Ties the host-side analyses together.
#include "tool/host/host_code.hpp"

#include <algorithm>
#include <utility>

#include "tool/device/device_names.hpp"
#include "tool/host/processor.hpp"

namespace cuconst::tool {

host_code::host_code(std::unique_ptr<loaded_code> code) : code_(std::move(code)) {
  in_file(code_->name(), [&] {
    has_main_ = code_->memory().main_function() != nullptr;
    registered_ = read_registrations(code_->memory());
    uses_ = find_placeholder_uses(code_->memory(), registered_, kept_);
  });
}

void host_code::follow_kept_addresses() {
  if (std::exchange(kept_, kept_address::is_followed) == kept_address::is_followed) return;
  uses_ = in_file(code_->name(), [&] { return find_placeholder_uses(code_->memory(), registered_, kept_); });
}

std::vector<std::size_t> host_code::modules_in(std::uint64_t container) const {
  const char* start = code_->memory().bytes_at(container).data();
  const bool is_link = std::any_of(registered_.device_links.begin(), registered_.device_links.end(),
                                   [&](bytes link) { return link.data() == start; });
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < registered_.modules.size(); ++index) {
    const registered_module& module = registered_.modules[index];
    if (is_link ? module.relocatable : module.container.data() == start) found.push_back(index);
  }
  return found;
}

const std::vector<placeholder_use>& host_code::uses_of(std::uint64_t placeholder) const {
  static const std::vector<placeholder_use> none;
  const auto found = uses_.find(placeholder);
  return found != uses_.end() ? found->second : none;
}

std::optional<std::vector<placeholder_use>> host_code::uses_after(const hand_over& handed) const {
  for (const auto& [address, name] : code_->memory().exports) {
    if (name == handed.function)
      return processor::follow_argument(code_->memory(), registered_, address, handed);
  }
  return std::nullopt;
}

std::string_view host_code::exported_name(std::uint64_t placeholder) const {
  const auto found = code_->memory().exports.find(placeholder);
  return found != code_->memory().exports.end() ? found->second : "";
}

std::string_view host_code::linker_name(std::uint64_t placeholder) const {
  const auto found = code_->memory().imports.find(placeholder);
  return found != code_->memory().imports.end() ? found->second : exported_name(placeholder);
}

link_functions host_code::find_link_functions() const {
  constexpr std::string_view prefix = "__cudaRegisterLinkedBinary";
  const image& memory = code_->memory();
  link_functions found;
  std::unordered_map<std::uint64_t, std::string_view> ids;  // by address
  for (const auto* names : {&memory.exports, &memory.imports}) {
    for (const auto& [address, name] : *names) {
      if (!starts_with(name, prefix)) continue;
      ids[address] = name.substr(prefix.size());
      if (names == &memory.exports) found.exported.insert(ids[address]);
    }
  }
  // With -Bsymbolic, and in an executable, a call of the file's own function needs no slot.
  for (const stored_pointer& pointer : memory.pointers) {
    const auto id = ids.find(pointer.value);
    if (id != ids.end() && memory.lies_in(pointer.at, section_role::offset_table))
      found.looked_up.insert(id->second);
  }
  return found;
}

const reachability& host_code::reach() {
  if (!reachability_) reachability_.emplace(code_->memory(), registered_);
  return *reachability_;
}

kernel_launches& host_code::launches() {
  if (!launches_) launches_.emplace(registered_, reach(), is_linked());
  return *launches_;
}

bool host_code::constructs_statics(std::uint64_t code) {
  if (!static_constructors_) {
    static_constructors_.emplace();
    for (const std::uint64_t start : code_->memory().initialisers) {
      const address_range* function = function_at(start);
      if (function == nullptr || !static_constructors_->insert(start).second) continue;
      // Unoptimised, an initialiser only calls the functions that do the work.
      for (const auto& callee : processor::code_references(code_->memory(), registered_, *function)) {
        static_constructors_->insert(callee.target);
      }
    }
  }
  const address_range* function = function_at(code);
  return function != nullptr && static_constructors_->count(function->start) != 0;
}

std::string_view host_code::function_name_at(std::uint64_t code) const {
  const function_symbol* symbol = range_holding(code_->memory().symbols, code);
  return symbol != nullptr ? symbol->name : "";
}

std::optional<std::vector<std::string_view>> host_code::shared_names() const {
  std::optional<std::vector<std::string_view>> names;
  for (const bytes section : code_->sections_named("cuconst_share")) {
    if (!names) names.emplace();
    for (std::string_view rest = section.string_at(0); !rest.empty();) {
      names->push_back(rest.substr(0, rest.find('\n')));
      rest.remove_prefix(std::min(rest.size(), names->back().size() + 1));
    }
  }
  return names;
}

std::string host_code::source_of(const registered_module& module) {
  std::string source = code_->debug_info_at(module.constructor).source_of(module.constructor);
  if (!source.empty()) return source;
  const function_symbol* constructor = range_holding(code_->memory().symbols, module.constructor);
  const std::string_view stem = constructor != nullptr ? stem_of_nvcc_temporary(constructor->file) : "";
  if (!stem.empty()) return std::string(stem) + ".cu";
  if (constructor != nullptr && ends_with(constructor->file, ".cu"))
    return std::string(base_name(constructor->file));
  return source_in_module_id(module.id);
}

declaration host_code::declaration_of(std::uint64_t placeholder, const registered_module& module) {
  return code_->debug_info_at(module.constructor).declaration_of(placeholder, module.constructor);
}

std::optional<field> host_code::field_of(std::uint64_t placeholder, const registered_module& module,
                                         std::uint64_t offset) {
  return code_->debug_info_at(module.constructor).field_of(placeholder, module.constructor, offset);
}

source_line host_code::own_line_of(std::uint64_t code, std::string_view kernel) {
  const source_line line = code != 0 ? code_->debug_info_at(code).line_of(code, kernel) : source_line{};
  return is_library_header(line.file) ? source_line{} : line;
}

// An optimiser can give one of the headers' templates a version of its own for one variable.
source_line host_code::line_of(std::uint64_t code) {
  constexpr std::size_t most_searches = 64;  // each is of all the code
  source_line line = code != 0 ? code_->debug_info_at(code).line_of(code) : source_line{};
  if (!is_library_header(line.file)) return line;
  const address_range* function = function_at(code);
  if (function == nullptr || lines_of_callers_.size() == most_searches) return {};
  const auto [known, added] = lines_of_callers_.try_emplace(function->start);
  source_line& found = known->second;
  if (added) {
    const std::vector<std::uint64_t> calls = processor::possible_calls(code_->memory(), {function->start});
    if (!calls.empty()) found = line_of(calls[0]);
  }
  return found;
}

}  // namespace cuconst::tool
