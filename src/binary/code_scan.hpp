// Finds the code that may mention given addresses without decoding it, which for a large library would take
// seconds. It looks at every place that could be a 32-bit displacement or, where code can hold them, an
// absolute address. A hit may be a coincidence; decoding the one function around it settles that.
#pragma once

#include <vector>

#include "binary/image.hpp"

namespace cuconst::binary {

// Calls `visit(offset, displacement)` for each 32-bit field of `code` that follows an addressing byte of the
// form "relative to the next instruction", 00xxx101. It tests eight bytes at a time.
template <class Visit>
void for_each_displacement(bytes code, Visit visit) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  std::size_t at = 0;
  for (; code.holds(at, 12); at += 8) {
    const std::uint64_t differs = (code.read<std::uint64_t>(at) & (0xC7 * ones)) ^ (0x05 * ones);
    for (std::uint64_t same = ~(((differs & (0x7F * ones)) + 0x7F * ones) | differs) & (0x80 * ones);
         same != 0; same &= same - 1) {
      const std::size_t field = at + __builtin_ctzll(same) / 8 + 1;
      visit(field, code.read<std::int32_t>(field));
    }
  }
  for (; code.holds(at, 5); ++at) {
    if ((code.read<std::uint8_t>(at) & 0xC7) == 0x05) visit(at + 1, code.read<std::int32_t>(at + 1));
  }
}

// The addresses, in order, of the fields that may refer to one of `targets` or to a slot of the global offset
// table that points to one. `targets` are sorted and do not overlap.
std::vector<std::uint64_t> possible_references(const image& in, const std::vector<address_range>& targets);

// From the first of the sorted `ranges` to the end of the last.
inline address_range span_of(const std::vector<address_range>& ranges) {
  return ranges.empty() ? address_range{}
                        : address_range{ranges[0].start, ranges.back().end() - ranges[0].start};
}

}  // namespace cuconst::binary
