// How a variable in the source becomes a copy on the device. For each .cu file, nvcc generates a constructor
// that runs before main and does this:
//
//   static int gravity;                                    // the placeholder: host memory that is never used
//   handle = __cudaRegisterFatBinary(&wrapper);            // the module, which is the file's device code
//   __cudaRegisterVar(handle, &gravity, "gravity", ...);   // this placeholder stands for that module's copy
//   __cudaRegisterFunction(handle, fall_stub, "_Z4fallPi", ...);
//
// cudaMemcpyToSymbol(gravity, ...) passes the placeholder's address, and the runtime looks it up. A variable
// in a header has a placeholder, and so a copy, in each file. Reading those calls off the machine code tells
// which placeholder stands for which copy, even in a stripped file.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "tool/elf/image.hpp"

namespace cuconst::tool {

// Each expansion of CUCONST or CUCONST_SHARE leaves a constant `cuconst_declaration` in a section of its own.
// The library gets the same record when the program starts, so the checker knows what the library will know.
// The fields are those of include/cuconst/detail/declaration.h.
struct shared_declaration {
  std::uint64_t address = 0;  // of the record
  std::uint64_t placeholder = 0;
  std::uint64_t size = 0;
  std::string type;
  std::string written;
  std::string file;
  std::string unit;
  std::uint64_t locate = 0;
  int line = 0;
  unsigned flags = 0;
  std::string_view symbol;  // the placeholder's, unless the file is stripped
};

struct registered_variable {
  std::string_view name;  // on the device
  std::uint64_t placeholder = 0;
  std::uint64_t size = 0;
  bool constant = false;
  bool was_extern = false;  // declared extern, but made a private copy for want of -rdc
  bool read_only = false;   // declared const
  bool far = false;         // addressed as in the large code model, which hides its other uses
};

struct registered_kernel {
  std::string_view name;
  std::uint64_t stub = 0;  // the host function that stands for it
};

struct registered_module {
  bytes container;
  bool relocatable = false;  // built with -rdc
  std::string_view id;       // only then
  std::uint64_t constructor = 0;
  bool unoptimised = false;  // its host code is known to be, so no function was inlined
  std::vector<registered_variable> variables;
  std::vector<registered_variable> managed;  // each placeholder is a pointer that the runtime fills in
  std::vector<registered_kernel> kernels;
};

struct registrations {
  std::vector<registered_module> modules;
  std::vector<bytes> device_links;  // the containers that the device linker made
  std::vector<shared_declaration> shared;
  std::size_t unexplained = 0;  // modules with device code whose registration was not found
  std::size_t stray = 0;        // containers among the modules' to which no wrapper of a known form points

  // So that a registration is not taken for a use: the calls, and the instructions that serve only them.
  std::unordered_set<std::uint64_t> calls;
  std::vector<std::uint64_t> operands;  // sorted
};

registrations read_registrations(const image& in);

}  // namespace cuconst::tool
