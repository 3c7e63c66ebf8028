// The registrations give most of a bank without unpacking anything. They lack the padding, and the constants
// that are declared inside device functions, which only the device code has.
#include "tool/facts/binary.hpp"

#include <set>

#include "names/names.hpp"
#include "tool/device/cubin.hpp"
#include "tool/device/fatbin.hpp"

namespace cuconst::tool {
namespace {

constexpr std::uint64_t worth_a_look = bank_capacity * 3 / 4;

void offer_as_largest(bank& to, std::string_view name, std::uint64_t size) {
  if (size <= to.largest_size) return;
  to.largest_variable = name;
  to.largest_size = size;
}

bank as_registered(const registered_module& module) {
  bank result;
  result.kind = module.relocatable ? bank::form::part_of_link : bank::form::module;
  for (const registered_variable& variable : module.variables) {
    if (!variable.constant) continue;
    result.bytes += variable.size;
    offer_as_largest(result, variable.name, variable.size);
  }
  return result;
}

// The names of the constants inside functions that have been counted. The device link keeps one instance of
// an inline function's.
using counted_statics = std::set<std::string>;

// Only a cubin's symbols are read, which is far quicker than following its code.
void add_device_constants(const registered_module& module, counted_statics& counted, bank& to) {
  const std::vector<fatbin_entry> entries = fatbin_entries(module.container);
  std::uint64_t total = 0;
  std::vector<device_variable> variables;
  if (const fatbin_entry* entry = newest_entry(entries, fatbin_entry::cubin)) {
    std::string buffer;
    cubin code = parse_cubin(unpack(*entry, buffer));
    total = code.bank_bytes;
    variables = std::move(code.variables);
  } else {
    device_code code = read_device_code(module.container);
    total = code.bank_bytes;
    variables = std::move(code.variables);
  }
  for (const device_variable& each : variables) {
    if (!each.constant || each.name.find("_ZZ") == std::string::npos) continue;
    offer_as_largest(to, each.name, each.size);
    if (!counted.insert(each.name).second) total -= std::min(total, each.size);
  }
  to.bytes = std::max(to.bytes, total);
}

// A bank can have no more than this besides what is registered, since the code holds the initial bytes.
std::uint64_t most_unregistered_bytes_of(const registered_module& module) {
  std::uint64_t largest_entry = 0;
  for (const fatbin_entry& entry : fatbin_entries(module.container))
    largest_entry = std::max<std::uint64_t>(largest_entry, entry.unpacked_size);
  return largest_entry;
}

bank bank_of_module(binary& owner, std::size_t index, counted_statics& counted) {
  const registered_module& module = owner.modules()[index];
  bank result = as_registered(module);
  result.source = owner.source_of(index);
  if (!module.relocatable && owner.device().is_unpacked(index)) {
    result.bytes = std::max(result.bytes, owner.device().module(index).bank_bytes);
  } else {
    add_device_constants(module, counted, result);
  }
  result.binary = owner.host().file_of(module);
  result.architectures = architectures_of(module.container);
  return result;
}

bank sum_of_rdc_modules(binary& owner) {
  bank total{"the -rdc objects together", owner.name(), 0, {}, 0, bank::form::awaited_link};
  counted_statics counted;
  for (std::size_t index = 0; index < owner.modules().size(); ++index) {
    if (!owner.modules()[index].relocatable) continue;
    const bank each = bank_of_module(owner, index, counted);
    total.bytes += each.bytes;
    total.sure_bytes += ends_with(each.binary, ")") ? 0 : each.bytes;
    offer_as_largest(total, each.largest_variable, each.largest_size);
    if (each.bytes != 0) total.shares.emplace_back(each.bytes, each.source);
  }
  std::stable_sort(total.shares.begin(), total.shares.end(),
                   [](auto& a, auto& b) { return a.first > b.first; });
  return total;
}

void add_shared_banks(binary& owner, variable_filter wanted, std::vector<bank>& to) {
  bool has_rdc = false;
  std::uint64_t registered = 0;
  std::uint64_t most_unregistered = 0;
  for (const registered_module& module : owner.modules()) {
    if (!module.relocatable) continue;
    has_rdc = true;
    registered += as_registered(module).bytes;
    most_unregistered += most_unregistered_bytes_of(module);
  }
  const std::uint64_t least = wanted == everything ? 0 : worth_a_look;
  if (!has_rdc || registered + most_unregistered < least) return;
  if (owner.host().registered().device_links.empty()) {
    bank total = sum_of_rdc_modules(owner);
    if (total.bytes >= least) to.push_back(std::move(total));
    return;
  }
  // The link has succeeded, so it is not worth unpacking for the constants of functions alone.
  if (registered == 0 && least != 0) return;
  for (const device_link& link : owner.device().links()) {
    if (link.bank_bytes < least) continue;
    bank& each = to.emplace_back(
        bank{"the device link", owner.name(), link.bank_bytes, {}, 0, bank::form::device_link});
    each.architectures = link.architectures;
    each.shares = sum_of_rdc_modules(owner).shares;
    for (const auto& [name, size] : link.constants) offer_as_largest(each, name, size);
  }
}

}  // namespace

std::vector<bank> banks_of(binary& owner, variable_filter wanted) {
  std::vector<bank> result;
  for (std::size_t index = 0; wanted == everything && index < owner.modules().size(); ++index) {
    const registered_module& module = owner.modules()[index];
    counted_statics counted;
    if (!module.variables.empty() || !module.kernels.empty())
      result.push_back(bank_of_module(owner, index, counted));
  }
  add_shared_banks(owner, wanted, result);
  for (bank& each : result) each.largest_variable = names::printed(each.largest_variable);
  return result;
}

}  // namespace cuconst::tool
