// A module built without -rdc is complete in itself. Those built with it can call each other's functions and
// use each other's variables, so they are read together.
#include "tool/facts/device_facts.hpp"

#include <algorithm>

#include "tool/device/fatbin.hpp"

namespace cuconst::tool {

device_facts::device_facts(const registrations& registered, std::function<void()> on_unpack)
    : registered_(registered),
      on_unpack_(std::move(on_unpack)),
      modules_(registered.modules.size()),
      own_copies_(registered.modules.size()) {}

const device_module& device_facts::module(std::size_t index) {
  if (modules_[index]) return *modules_[index];
  if (registered_.modules[index].relocatable) {
    std::vector<std::size_t> group;
    for (std::size_t each = 0; each < modules_.size(); ++each) {
      if (registered_.modules[each].relocatable) group.push_back(each);
    }
    read(group, linked_copies_);
  } else {
    read({index}, own_copies_[index]);
  }
  return *modules_[index];
}

const device_copy& device_facts::copy(std::size_t index, std::string_view name) {
  module(index);
  return (registered_.modules[index].relocatable ? linked_copies_ : own_copies_[index])[std::string(name)];
}

void device_facts::read(const std::vector<std::size_t>& group, copies& into) {
  const bool relocatable = registered_.modules[group[0]].relocatable;
  const bool awaits_link = relocatable && registered_.device_links.empty();
  std::vector<device_code> codes;
  std::unordered_set<std::string> holding_addresses;
  for (const std::size_t index : group) {
    on_unpack_();
    device_code& code = codes.emplace_back(read_device_code(registered_.modules[index].container));
    const auto is_entry = [&](const device_function& each) { return is_entry_point(each, awaits_link); };
    const bool has_kernels = std::any_of(code.functions.begin(), code.functions.end(), is_entry);
    modules_[index] = {code.form,   code.source,     code.bank_bytes,
                       has_kernels, code.is_too_old, code.is_of_tiles};
    for (const device_variable& variable : code.variables) {
      device_copy& summary = into[variable.name];
      modules_[index]->constants += variable.constant ? 1 : 0;
      summary.defined = true;
      summary.constant = variable.constant;
      summary.size = variable.size;
      summary.pointed_to |= variable.pointed_to;
      summary.initial = variable.initial_hash();
      if (variable.holds_addresses) holding_addresses.insert(variable.name);
    }
    code.variables = std::vector<device_variable>();  // their initial values can be large
  }
  if (relocatable) links();
  for (const kernel_uses& kernel :
       relocatable ? uses_by_kernel(codes, linked_functions_, awaits_link) : uses_by_kernel(codes)) {
    for (const auto& [name, use] : kernel.uses) {
      const std::string* kernel_name = &*kernel_names_.insert(kernel.kernel).first;
      into[name].uses.push_back({group[kernel.module], kernel_name, use, kernel.contested.count(name) != 0,
                                 kernel.calls_indirectly, kernel.through_pointer(name),
                                 use.fields.anywhere != 0 || !use.fields.at.empty()});
      modules_[group[kernel.module]]->uses_stored_addresses |= holding_addresses.count(name) != 0;
    }
  }
}

const std::vector<device_link>& device_facts::links() {
  if (links_) return *links_;
  links_.emplace();
  for (const bytes container : registered_.device_links) {
    on_unpack_();
    device_code code = read_device_code(container, code_form::cubin);
    device_link& link = links_->emplace_back(device_link{code.bank_bytes, {}, architectures_of(container)});
    for (const device_variable& variable : code.variables) {
      if (variable.constant) link.constants.emplace_back(variable.name, variable.size);
      if (!variable.backed) unbacked_.insert(variable.name);
    }
    for (device_function& function : code.functions) {
      linked_names_.insert(function.name);
      linked_functions_.push_back(std::move(function));
    }
  }
  return *links_;
}

bool device_facts::is_backed(std::string_view name) {
  links();
  return unbacked_.empty() || unbacked_.count(std::string(name)) == 0;
}

bool device_facts::link_kept(const std::string& kernel) {
  links();
  return linked_names_.count(kernel) != 0;
}

}  // namespace cuconst::tool
