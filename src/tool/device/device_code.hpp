// The model of one module's device code that `cuconst check` and `cuconst run` share: its variables, and what
// each function does with them. PTX tells the most, so it is preferred. A cubin can prove that a kernel reads
// a constant, but never that it does not.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "tool/device/device_variable.hpp"
#include "tool/util/bytes.hpp"

namespace cuconst::tool {

// What some code does with a variable.
struct access {
  bool reads = false;
  bool writes = false;
  bool unknown = false;  // its address goes out of sight, so it may be read and, unless constant, written
  bool uses_atomic_result = false;  // an atomic always counts as a read, but one that only counts ignores it

  bool any() const { return reads || writes || unknown; }
  access& operator|=(access other) {
    reads |= other.reads;
    writes |= other.writes;
    unknown |= other.unknown;
    uses_atomic_result |= other.uses_atomic_result;
    return *this;
  }
};

inline constexpr access read_access{/*reads=*/true, /*writes=*/false};
inline constexpr access write_access{/*reads=*/false, /*writes=*/true};
inline constexpr access update_access{/*reads=*/true, /*writes=*/true};
inline constexpr access unknown_access{/*reads=*/false, /*writes=*/false, /*unknown=*/true};

struct variable_use : access {
  fields_read fields;  // from machine code, only those that show in it

  using access::operator|=;
  variable_use& operator|=(const variable_use& other) {
    fields.add(other.fields);
    access::operator|=(other);
    return *this;
  }
};

// By device name.
using variable_uses = std::map<std::string, variable_use>;

struct device_function {
  std::string name;
  bool kernel = false;
  bool visible = false;  // other modules of a device link can call it
  bool address_taken = false;
  bool calls_indirectly = false;
  variable_uses uses;  // its own; kernel_uses.hpp adds those of its callees
  std::vector<std::string> callees;
  std::vector<std::string> addressed;  // the functions and kernels whose addresses it takes
};

enum class code_form { none, ptx, cubin };

struct device_code {
  code_form form = code_form::none;        // none: it has neither, as `why_unreadable` explains
  bool is_too_old = false;                 // it is machine code whose instructions cannot be decoded
  bool is_of_tiles = false;                // it has a file's tile kernels
  std::string source;                      // the source file if the code tells it, otherwise empty
  std::uint64_t bank_bytes = 0;            // how much of the 64 KB constant bank it takes
  std::vector<device_variable> variables;  // those that it defines
  std::vector<device_function> functions;
};

// Reads the newest entry of the preferred form, or else of the other form. Throws if it is damaged.
// Under -rdc, read each module's container for the uses, and the device link's cubin for the layout.
device_code read_device_code(bytes container, code_form preferred = code_form::ptx);

// The same for one entry's content. from_ptx.cpp and from_cubin.cpp explain how each is read.
device_code read_ptx(std::string_view text);
device_code read_cubin(bytes content);

// The sizes of each kernel's parameters, by device name. A launch does not tell them.
using parameter_sizes = std::unordered_map<std::string, std::vector<std::uint32_t>>;
parameter_sizes read_parameter_sizes(bytes container);

}  // namespace cuconst::tool
