// A trace is the text of the CUDA calls that a program made on a real GPU, as CUPTI showed them. recorder.cpp
// writes one, and player.cpp stands in for the CUDA runtime by playing it back. A line is a call, its
// arguments and its result, and the driver calls that a runtime call made are indented below it:
//
//   cudaMemcpyToSymbol_v3020 - [09000000] 4 0 1 = 0
//     cuLibraryGetGlobal 0x7f3a5c600000 4 #2 gravity = 0
//     cuMemcpyHtoD_v2 0x7f3a5c600000 [09000000] 4 = 0
//   cudaMemcpyToSymbol_v3020 - [0100000002000000] 8 0 1 = 1
//
// `context #N` says which context the calls after it run in, and `end-of-context #N` that one was destroyed.
// `new-graph #N` and `new-node #GRAPH #N` happen in the middle of the next driver call. A driver call that
// succeeded is left out unless the table in trace.cpp has it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cuconst::tool::trace {

enum class parameter {
  integer,   // 4; of four bytes
  size,      // 4; of eight
  address,   // 0x7f3a5c600000; on the device
  handle,    // #2; they are numbered as they first appear, but null and the default streams are 0, 1 and 2
  new_size,  // these three are results that the call stores through a pointer, or `-` if it stores none
  new_address,
  new_handle,
  device_name,       // gravity
  module,            // app:main.cu, or app:link for a device link
  source,            // [09000000] on the host, or an address; the next `size` is its length
  destination,       // the same, after the call
  kernel_arguments,  // -; the player passes the program's own
  pointer,           // -; the program's own in a runtime call, and null in a driver call
};

// A longer source, or one that a graph keeps, is written as [...], and the player passes the program's own.
constexpr std::size_t longest_recorded_source = 64;

// A function's first parameters, or null if the table lacks it.
const std::vector<parameter>* signature_of(const std::string& function);

// Without the endings for versions and per-thread streams: cudaMemcpy for cudaMemcpy_ptds_v7000.
std::string plain_name(std::string function);

inline bool is_runtime_function(const std::string& function) {
  return function.find("cuda") != std::string::npos;
}

// Where each argument lies in the C struct by which CUPTI passes them.
std::vector<std::size_t> offsets_of(const std::vector<parameter>& signature);

// A trace's name for the module of this fat binary wrapper. It stays the same from build to build.
std::string module_label(const void* wrapper);

}  // namespace cuconst::tool::trace
