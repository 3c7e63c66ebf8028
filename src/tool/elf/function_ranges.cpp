// Machine code can be decoded only from where a function starts. The unwind table, .eh_frame, gives every
// function's range even after `strip`. Where code lacks it, symbols and the list of constructors fill in.
//
// .eh_frame is a list of records. A CIE says how the FDEs that point back to it encode addresses, and an FDE
// gives one function's start and length. libdw splits the records, and leaves the addresses to us.
#include <dwarf.h>
#include <elfutils/libdw.h>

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

// After a leading `z`, each letter of a CIE's augmentation announces one item of its augmentation data.
std::uint8_t address_encoding(const Dwarf_CIE& cie) {
  const std::string_view letters = cie.augmentation;
  if (!starts_with(letters, "z")) return DW_EH_PE_absptr;
  bytes items(cie.augmentation_data, cie.augmentation_data_size);
  for (const char letter : letters.substr(1)) {
    if (letter == 'R') return items.read<std::uint8_t>(0);
    if (letter == 'P') items = items.from(1 + encoded_size(items.read<std::uint8_t>(0)));
    if (letter == 'L') items = items.from(1);
  }
  return DW_EH_PE_absptr;
}

// An FDE starts with its function's address, which may count from that field itself, and its length.
address_range range_in(const Dwarf_FDE& fde, std::uint8_t encoding, const image_section& table) {
  const bytes fields(fde.start, fde.end - fde.start);
  const std::size_t size = encoded_size(encoding);
  const auto field = [&](std::size_t offset) -> std::uint64_t {
    return size == 8 ? fields.read<std::int64_t>(offset) : fields.read<std::int32_t>(offset);
  };
  const std::uint64_t own_address = table.start + (fields.data() - table.content.data());
  const bool is_relative = (encoding & 0x70) == DW_EH_PE_pcrel;
  return {(is_relative ? own_address : 0) + field(0), field(size)};
}

void add_unwind_ranges(const image_section& table, std::vector<address_range>& ranges) {
  constexpr unsigned char file_kind[EI_NIDENT] = {ELFMAG0, ELFMAG1,    ELFMAG2,
                                                  ELFMAG3, ELFCLASS64, ELFDATA2LSB};
  constexpr std::size_t end_mark_size = 4;
  Elf_Data data{};
  data.d_buf = const_cast<char*>(table.content.data());
  data.d_size = table.content.size();
  std::unordered_map<Dwarf_Off, std::uint8_t> encodings;  // by the offset of the CIE
  for (Dwarf_Off at = 0, next = 0; table.content.holds(at, end_mark_size); at = next) {
    // libdw would stop at the end mark, but gold puts records after it.
    next = at + end_mark_size;
    if (table.content.read<std::uint32_t>(at) == 0) continue;
    Dwarf_CFI_Entry record;
    if (dwarf_next_cfi(file_kind, &data, /*eh_frame_p=*/true, at, &next, &record) != 0) throw_out_of_bounds();
    if (dwarf_cfi_cie_p(&record)) {
      encodings[at] = address_encoding(record.cie);
    } else if (const auto cie = encodings.find(record.fde.CIE_pointer); cie != encodings.end()) {
      ranges.push_back(range_in(record.fde, cie->second, table));
    }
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
  const image_section* section = nullptr;
  for (const address_range& each : found) {
    if (section == nullptr || !section->holds(each.start)) section = in.section_at(each.start);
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
