// Machine code can be decoded only from where a function starts. The unwind table, .eh_frame, gives every
// function's range even after `strip`. Where code lacks it, symbols and the list of constructors fill in.
//
// .eh_frame is a list of records. A CIE says how the FDEs that point back to it encode addresses, and an FDE
// gives one function's start and length. libdw looks up a known address in it but cannot list the functions.
#include <dwarf.h>

#include <algorithm>

#include "tool/elf/load_steps.hpp"

namespace cuconst::tool {
namespace {

std::size_t encoded_size(std::uint8_t encoding) {
  switch (encoding & 7) {
    case DW_EH_PE_udata2:
      return 2;
    case DW_EH_PE_udata4:
      return 4;
    default:
      return 8;
  }
}

std::uint8_t address_encoding(bytes cie) {
  constexpr std::size_t augmentation_offset = 5;
  const std::string_view augmentation = cie.string_at(augmentation_offset);
  if (!starts_with(augmentation, "z")) return DW_EH_PE_absptr;
  std::size_t at = augmentation_offset + augmentation.size() + 1;
  // Two alignments, the return register and the length of what follows, each of variable length.
  for (int field = 0; field < 4; ++field) {
    while ((cie.read<std::uint8_t>(at++) & 0x80) != 0) {
    }
  }
  for (const char letter : augmentation.substr(1)) {
    if (letter == 'R') return cie.read<std::uint8_t>(at);
    if (letter == 'P') at += 1 + encoded_size(cie.read<std::uint8_t>(at));
    if (letter == 'L') at += 1;
  }
  return DW_EH_PE_absptr;
}

void add_unwind_ranges(const image_section& table, std::vector<address_range>& ranges) {
  std::unordered_map<std::uint64_t, std::uint8_t> encodings;
  for (std::uint64_t at = 0; table.content.holds(at, 4);) {
    const bytes record = table.content.sub(at + 4, table.content.read<std::uint32_t>(at));
    if (record.empty()) {
      // The end mark; gold puts records after it.
    } else if (const auto back = record.read<std::uint32_t>(0); back == 0) {
      encodings[at] = address_encoding(record);
    } else if (const auto cie = encodings.find(at + 4 - back); cie != encodings.end()) {
      const std::size_t size = encoded_size(cie->second);
      const auto field = [&](std::size_t offset) -> std::uint64_t {
        return size == 8 ? record.read<std::int64_t>(offset) : record.read<std::int32_t>(offset);
      };
      const std::uint64_t base = (cie->second & 0x70) == DW_EH_PE_pcrel ? table.start + at + 8 : 0;
      ranges.push_back({base + field(4), field(4 + size)});
    }
    at += 4 + record.size();
  }
}

}  // namespace

std::vector<address_range> function_ranges(const image& in) {
  constexpr std::uint64_t up_to_the_next = ~std::uint64_t{0};
  std::vector<address_range> found(in.symbols.begin(), in.symbols.end());
  for (const image_section& section : in.sections) {
    if (section.name == ".eh_frame") add_unwind_ranges(section, found);
  }
  for (const std::uint64_t start : in.initialisers) found.push_back({start, up_to_the_next});
  std::stable_sort(found.begin(), found.end(), [](const address_range& a, const address_range& b) {
    return a.start != b.start ? a.start < b.start : a.size < b.size;
  });
  std::vector<address_range> ranges;
  for (const address_range& each : found) {
    const image_section* section = in.section_at(each.start);
    if (section == nullptr || section->role != section_role::code || section->content.empty() ||
        each.size == 0)
      continue;
    if (!ranges.empty() && ranges.back().start == each.start) continue;
    if (!ranges.empty() && ranges.back().holds(each.start))
      ranges.back().size = each.start - ranges.back().start;
    ranges.push_back({each.start, std::min(each.size, section->end() - each.start)});
  }
  return ranges;
}

}  // namespace cuconst::tool
