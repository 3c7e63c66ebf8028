// Host code as it would lie in memory, with its pointers resolved and no trace of the file format. A linked
// file gives one image. So does a set of objects, once they have been given addresses, and the code that
// analyses an image need not tell the two apart. Each symbol that an image lacks has a made-up address, so
// that a call to it has a target like any other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tool/util/bytes.hpp"

namespace cuconst::tool {

struct address_range {
  std::uint64_t start = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return start + size; }
  bool holds(std::uint64_t address) const { return address - start < size; }
};

inline constexpr auto starts_before = [](const address_range& a, const address_range& b) {
  return a.start < b.start;
};

// The element of `ranges`, which are sorted by start, that holds `address`; or null.
template <class Range>
const Range* range_holding(const std::vector<Range>& ranges, std::uint64_t address) {
  const auto lies_before = [](std::uint64_t at, const Range& each) { return at < each.start; };
  const auto next = std::upper_bound(ranges.begin(), ranges.end(), address, lies_before);
  return next != ranges.begin() && next[-1].holds(address) ? &next[-1] : nullptr;
}

// From the first of the sorted `ranges` to the end of the last.
inline address_range span_of(const std::vector<address_range>& ranges) {
  return ranges.empty() ? address_range{}
                        : address_range{ranges[0].start, ranges.back().end() - ranges[0].start};
}

enum class section_role {
  data,
  code,
  offset_table,             // addresses for the code's own use, so an address there has not escaped
  wrappers,                 // of the fat binaries
  device_code,              // their containers
  relocatable_device_code,  // those of modules built with -rdc
  managed_variables,
  shared_declarations,  // what cuconst's macros leave for the checker
};

struct image_section : address_range {
  bytes content;
  section_role role = section_role::data;
  bool writable = false;
  std::size_t object = 0;       // which of the objects it came from
  bool hides_pointers = false;  // it can hold addresses that `image::pointers` lacks
  std::string_view name = {};   // means something only to the format's own reader
};

struct function_symbol : address_range {
  std::string_view name;
  std::string_view file;   // of a function with internal linkage, the file that the compiler was given
  bool on_demand = false;  // static or inline, so it is there only for the code that uses it
};

struct stored_pointer {
  std::uint64_t at;
  std::uint64_t value;
};

// All the lists but `initialisers` are sorted by address.
struct image {
  std::vector<image_section> sections;
  std::vector<address_range> functions;  // they do not overlap, and are known even in a stripped file
  std::vector<function_symbol> symbols;  // empty if stripped
  std::vector<stored_pointer> pointers;  // those that relocations describe
  std::unordered_map<std::uint64_t, std::string_view> imports;
  std::unordered_map<std::uint64_t, std::string_view> exports;  // what other files can refer to
  // Only if it has shared declarations, which lack their variables' qualified names.
  std::unordered_map<std::uint64_t, std::string_view> variable_names;
  std::vector<std::uint64_t> initialisers;  // the functions that run before main
  std::uint64_t entry = 0;
  bool absolute_code = false;      // instructions can hold whole addresses, as they do without -fPIC or -fPIE
  bool unlisted_pointers = false;  // data can hold addresses that `pointers` lacks
  bool is_wrapped = false;         // it is a file that was linked with cuconst

  const image_section* section_at(std::uint64_t address) const { return range_holding(sections, address); }
  bool lies_in(std::uint64_t address, section_role role) const {
    const image_section* section = section_at(address);
    return section != nullptr && section->role == role;
  }
  const function_symbol* main_function() const;  // or null

  // The bytes from `address` to the end of its section. Empty if the file has none there.
  bytes bytes_at(std::uint64_t address) const;
  std::optional<std::uint64_t> pointer_at(std::uint64_t address) const;
  // The name of the import or the function at exactly this address, if it is known.
  std::string_view name_at(std::uint64_t address) const;
  // Every pointer in the data whose value lies in `span`.
  std::vector<stored_pointer> pointers_into(address_range span) const;
};

}  // namespace cuconst::tool
