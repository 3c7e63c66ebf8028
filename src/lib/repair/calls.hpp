// The repair is the library's own wrappers, plus hooks that learn variables by name. The hooks are linked
// into each executable or shared library. What they learn goes, through these calls, to one list of modules
// for the process.
#pragma once

#include <cstddef>
#include <cuconst/detail/calls.hpp>

namespace cuconst::detail {

struct repair_calls : cuconst_repair {
  // One name on each line.
  void (*share)(const char* names);

  void (*module_begun)(void** handle, const void* wrapper, cuconst_locate locate, cuconst_image* image);
  void (*kernel_added)(void** handle, const char* device_name);
  // Returns true for a shared variable of a module that has its own definition.
  bool (*variable_added)(void** handle, const void* placeholder, const char* device_name, std::size_t size,
                         bool is_constant);
  void (*module_ready)(void** handle);
  void (*module_ending)(void** handle);
};

// Those of the first repair in the process.
CUCONST_DETAIL_API const repair_calls& serving_repair() noexcept;

}  // namespace cuconst::detail
