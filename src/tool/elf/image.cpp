// A pointer's value comes from its relocation if it has one, because some linkers leave zero in the slot, and
// otherwise from the stored bytes.
#include "tool/elf/image.hpp"

#include <algorithm>

#include "tool/util/lists.hpp"

namespace cuconst::tool {

const function_symbol* image::main_function() const {
  return find_if(symbols, [](const function_symbol& each) { return each.name == "main"; });
}

bytes image::bytes_at(std::uint64_t address) const {
  const image_section* section = section_at(address);
  return section != nullptr && !section->content.empty() ? section->content.from(address - section->start)
                                                         : bytes();
}

std::optional<std::uint64_t> image::pointer_at(std::uint64_t address) const {
  const auto found = std::partition_point(pointers.begin(), pointers.end(),
                                          [&](const stored_pointer& each) { return each.at < address; });
  if (found != pointers.end() && found->at == address) return found->value;
  const bytes stored = bytes_at(address);
  if (!unlisted_pointers || stored.size() < sizeof address) return std::nullopt;
  return stored.read<std::uint64_t>(0);
}

std::string_view image::name_at(std::uint64_t address) const {
  if (const auto found = imports.find(address); found != imports.end()) return found->second;
  const function_symbol* function = range_holding(symbols, address);
  return function != nullptr && function->start == address ? function->name : "";
}

std::vector<stored_pointer> image::pointers_into(address_range span) const {
  std::vector<stored_pointer> found;
  for (const stored_pointer& each : pointers) {
    if (span.holds(each.value)) found.push_back(each);
  }
  for (const image_section& section : sections) {
    if (!section.hides_pointers) continue;
    for (std::uint64_t at = (0 - section.start) % 8; section.content.holds(at, 8); at += 8) {
      const auto value = section.content.read<std::uint64_t>(at);
      if (span.holds(value)) found.push_back({section.start + at, value});
    }
  }
  return found;
}

}  // namespace cuconst::tool
