// Lists the placeholders, and finds the pointers to them in data. The processor's code does the rest.
#include "tool/host/uses.hpp"

#include <algorithm>

#include "tool/host/processor.hpp"

namespace cuconst::tool {
namespace {

constexpr std::uint64_t largest_placeholder = std::uint64_t{1} << 40;

std::vector<address_range> placeholders_of(const registrations& registered) {
  std::vector<address_range> all;
  for (const registered_module& module : registered.modules) {
    for (const registered_variable& each : module.variables) {
      all.push_back({each.placeholder, std::max<std::uint64_t>(each.size, 1)});
    }
  }
  // A file with no device code has placeholders of shared variables too.
  for (const shared_declaration& each : registered.shared) {
    all.push_back({each.placeholder, std::clamp<std::uint64_t>(each.size, 1, largest_placeholder)});
  }
  std::sort(all.begin(), all.end(), starts_before);
  std::vector<address_range> distinct;
  for (const address_range& each : all) {
    if (distinct.empty() || !distinct.back().holds(each.start)) distinct.push_back(each);
  }
  return distinct;
}

// AddressSanitizer describes each global by its address, its size, and its size with the guard zone.
bool is_sanitizer_record(const image& in, const stored_pointer& pointer, const address_range& placeholder) {
  const bytes record = in.bytes_at(pointer.at);
  if (record.size() < 32 || record.read<std::uint64_t>(8) != placeholder.size) return false;
  const auto padded = record.read<std::uint64_t>(16);
  return padded > placeholder.size && padded % 32 == 0 && padded - placeholder.size <= (1 << 18) + 32 &&
         in.section_at(in.pointer_at(pointer.at + 24).value_or(0)) != nullptr;
}

}  // namespace

placeholder_uses find_placeholder_uses(const image& in, const registrations& registered, kept_address kept) {
  const std::vector<address_range> placeholders = placeholders_of(registered);
  placeholder_uses uses;
  for (const stored_pointer& pointer : in.pointers_into(span_of(placeholders))) {
    const address_range* placeholder = range_holding(placeholders, pointer.value);
    const image_section* section = in.section_at(pointer.at);
    if (placeholder == nullptr || section == nullptr || section->role == section_role::offset_table) continue;
    if (section->role == section_role::shared_declarations || is_sanitizer_record(in, pointer, *placeholder))
      continue;
    uses[placeholder->start].push_back({placeholder_use::form::escape, 0});
  }
  processor::find_uses_in_code(in, registered, placeholders, kept, uses);
  return uses;
}

}  // namespace cuconst::tool
