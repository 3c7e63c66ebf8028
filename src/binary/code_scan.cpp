// Only instructions that take an address matter, and those have nothing after their displacement. So a
// displacement counts from its own end, and loads and stores with an immediate are rightly missed.
#include "binary/code_scan.hpp"

#include <algorithm>

namespace cuconst::binary {

std::vector<std::uint64_t> possible_references(const image& in, const std::vector<address_range>& targets) {
  std::vector<std::uint64_t> hits;
  if (targets.empty()) return hits;
  std::vector<address_range> wanted = targets;
  for (const stored_pointer& pointer : in.pointers_into(span_of(targets))) {
    const image_section* home = in.section_at(pointer.at);
    if (home != nullptr && home->is_offset_table() && range_holding(targets, pointer.value) != nullptr) {
      wanted.push_back({pointer.at, 1});
    }
  }
  std::sort(wanted.begin(), wanted.end(), [](const auto& a, const auto& b) { return a.start < b.start; });
  const address_range span = span_of(wanted);
  for (const image_section& section : in.sections) {
    if (!section.code) continue;
    const auto test = [&](std::size_t field, std::uint64_t target) {
      if (span.holds(target) && range_holding(wanted, target) != nullptr)
        hits.push_back(section.start + field);
    };
    const bytes code = section.content;
    for_each_displacement(code, [&](std::size_t field, std::int32_t displacement) {
      test(field, section.start + field + 4 + displacement);
    });
    for (std::size_t field = 0; in.absolute_code && code.holds(field, 4); ++field) {
      test(field, code.read<std::uint32_t>(field));
    }
  }
  if (in.absolute_code) std::sort(hits.begin(), hits.end());
  return hits;
}

}  // namespace cuconst::binary
