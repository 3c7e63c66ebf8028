// A __constant__ or __device__ variable, as PTX and cubins both define it, and the parts of it that code
// reads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace cuconst::tool {

// Whether this device name, or a text that starts with it, is that of a `static` inside a function.
inline bool is_function_static(std::string_view name) { return name.substr(0, 3) == "_ZZ"; }

// A static with an initial value that is larger than this is taken for a table, which nothing writes.
constexpr std::uint64_t largest_changing_static = 64;

struct device_variable {
  std::string name;  // the device name, which the host registers; names::printed makes it readable
  std::uint64_t size = 0;
  bool constant = false;
  bool managed = false;
  std::string initial;           // its first bytes; all that follow them are zero, and the last one is not
  bool holds_addresses = false;  // the loader fills in part of it, so `initial` is not the whole truth
  bool pointed_to = false;       // another variable's initial value is its address
  bool backed = true;            // false if the device link left it outside its section; cubins only

  // Equal for equal initial values, and 0 if the variable starts as all zeros.
  std::size_t initial_hash() const {
    return initial.empty() && !holds_addresses ? 0 : std::hash<std::string>()(initial) | 1;
  }
};

// A field is one number as the code loads it, so a struct's members and an array's elements need no debug
// information.
struct fields_read {
  static constexpr std::uint32_t widest = 8;

  // The offset and size of each that lies at a known place.
  std::set<std::pair<std::uint64_t, std::uint32_t>> at;
  std::uint32_t anywhere = 0;  // if not 0, fields of up to this size are read at places that are not known

  void add_anywhere(std::uint32_t size) { anywhere = std::max(anywhere, size); }

  // `other` counts its offsets from `start`.
  void add(const fields_read& other, std::uint64_t start = 0) {
    for (const auto& [offset, size] : other.at) at.emplace(start + offset, size);
    add_anywhere(other.anywhere);
  }

  // The same where `start` is not known.
  void add_anywhere(const fields_read& other) {
    for (const auto& [offset, size] : other.at) add_anywhere(size);
    add_anywhere(other.anywhere);
  }
};

}  // namespace cuconst::tool
