// The cheap tests come first: the host's uses, then the shape of the setters, and last the device code.
#include "tool/facts/unread_uploads.hpp"

#include "tool/device/fatbin.hpp"
#include "tool/facts/unregistered.hpp"

namespace cuconst::tool {
namespace {

bool is_write(const placeholder_use& use) { return use.kind == host_action::write; }

bool is_only_uploaded(const examined_copy& each) {
  const copy& facts = each.facts;
  return !each.host_uses.empty() && all(each.host_uses, is_write) && facts.is_registered() &&
         !facts.is_open() && !facts.is_shared() && !facts.is_shared_by_repair() &&
         facts.upload == upload_doubt::none;
}

// A setter that comes from a header or a macro, or was pasted, has one size in every file.
std::set<std::uint64_t> sizes_of_setters(const examined_copy& each) {
  std::set<std::uint64_t> sizes;
  for (const placeholder_use& use : each.host_uses) {
    const address_range* function = each.origin.binary->host().function_at(use.code);
    if (is_write(use)) sizes.insert(function != nullptr ? function->size : 0);
  }
  return sizes;
}

std::uint64_t size_to_read(const registered_module& module) {
  const std::vector<fatbin_entry> entries = fatbin_entries(module.container);
  const fatbin_entry* entry = newest_entry(entries, fatbin_entry::ptx);
  if (entry == nullptr) entry = newest_entry(entries, fatbin_entry::cubin);
  return entry != nullptr ? entry->unpacked_size : 0;
}

}  // namespace

void unread_uploads::mark(std::vector<examined_copy>& copies) {
  std::map<std::uint64_t, int> copies_by_setter;
  for (const examined_copy& each : copies) {
    for (const std::uint64_t size : sizes_of_setters(each)) ++copies_by_setter[size];
  }
  const auto is_unlike_others = [&](std::uint64_t size) { return copies_by_setter[size] == 1; };
  for (examined_copy& each : copies) {
    const std::set<std::uint64_t> sizes = sizes_of_setters(each);
    if (!is_only_uploaded(each) || std::none_of(sizes.begin(), sizes.end(), is_unlike_others)) continue;
    if (in_file(each.origin.binary->name(), [&] { return is_unread(each); }))
      each.facts.upload = upload_doubt::unread;
  }
}

bool unread_uploads::is_unread(const examined_copy& each) {
  binary& owner = *each.origin.binary;
  const std::size_t module = each.origin.module;
  if (owner.modules()[module].kernels.empty() && !each.facts.is_device_linked()) return true;
  if (!can_afford(owner, module)) return false;
  const device_copy& code = owner.device().copy(module, each.origin.variable->name);
  if (!code.uses.empty() || code.pointed_to) return false;
  const std::set<const address_range*>& useful = useful_setters(owner, module);
  return any(each.host_uses, [&](const placeholder_use& use) {
    return useful.count(owner.host().function_at(use.code)) == 0;
  });
}

bool unread_uploads::can_afford(binary& owner, std::size_t module) {
  // A binary's -rdc modules are read together.
  const bool is_linked = owner.modules()[module].relocatable;
  const auto [known, is_new] =
      affordable_.try_emplace({&owner, is_linked ? registered_copy::no_module : module});
  if (!is_new) return known->second;
  std::uint64_t cost = is_linked ? 0 : size_to_read(owner.modules()[module]);
  if (is_linked) {
    for (const registered_module& each : owner.modules()) cost += each.relocatable ? size_to_read(each) : 0;
  }
  known->second = spent_ + cost <= unpacking_allowance;
  spent_ += known->second ? cost : 0;
  return known->second;
}

const std::set<const address_range*>& unread_uploads::useful_setters(binary& owner, std::size_t module) {
  const auto [known, is_new] = useful_setters_.try_emplace({&owner, module});
  if (!is_new) return known->second;
  for (const registered_variable& variable : owner.modules()[module].variables) {
    if (owner.device().copy(module, variable.name).uses.empty()) continue;
    for (const placeholder_use& use : owner.host().uses_of(variable.placeholder)) {
      if (is_write(use)) known->second.insert(owner.host().function_at(use.code));
    }
  }
  return known->second;
}

}  // namespace cuconst::tool
