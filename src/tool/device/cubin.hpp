// A cubin is an ELF file of GPU machine code. Its symbols give each variable's place and initial bytes, and
// its relocations name some of what each function uses. from_cubin.cpp reads the instructions.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "tool/device/device_variable.hpp"
#include "tool/util/bytes.hpp"

namespace cuconst::tool {

// Something that a relocation names. Under -rdc it may be another module's.
struct cubin_reference {
  enum class form { function, constant_variable, device_variable };

  form kind;
  std::string_view name;
};

struct cubin_function {
  std::string_view name;
  bool kernel = false;
  bool visible = false;  // to the other modules of a device link
  bytes instructions;
  // Without -rdc, ptxas appends to a kernel every function that it may call. They start at this offset.
  std::uint64_t appended_at = 0;
  bool has_own_tables =
      false;  // in bank 2, where the virtual functions of the objects that it uses are listed
  std::vector<cubin_reference> references;
};

struct cubin {
  unsigned architecture = 0;  // 90 for sm_90
  bool awaits_link = false;   // it was built with -rdc, so its operands are still blank
  std::uint64_t bank_bytes = 0;
  std::vector<device_variable> variables;
  std::vector<cubin_function> functions;
  // For each offset in constant bank 3 at which a constant starts, its index in `variables`.
  std::map<std::uint64_t, std::size_t> constant_at;
  // For each offset in constant bank 4, the __device__ variable whose address the loader puts there.
  std::unordered_map<std::uint64_t, cubin_reference> address_slots;
};

// These throw if `content` is damaged. A `cubin` points into it.
cubin parse_cubin(bytes content);

// The device names of the variables that are declared `static` inside a function, but for tables, and of the
// other variables that pass the test. It is much quicker than `parse_cubin`, and points into `content` too.
std::vector<std::string_view> variables_in_cubin(bytes content,
                                                 const std::function<bool(std::string_view)>& is_wanted);

// With -G or -lineinfo, a module's cubin keeps the PTX that it was made from. Otherwise this is empty.
std::string ptx_in_cubin(bytes content);

// The sizes of each kernel's parameters, by device name.
std::unordered_map<std::string, std::vector<std::uint32_t>> parameters_in_cubin(bytes content);

// The size of an image in memory that is known to be sound, or 0 if it is no cubin.
std::uint64_t cubin_size(const void* image);

}  // namespace cuconst::tool
