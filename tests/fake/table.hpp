// The fake driver's functions, as the fake runtimes call them. Such calls are counted, and can be made to
// fail.
#pragma once

#include "fake/fake.hpp"
#include "lib/gpu/cuda_driver.hpp"

namespace fake {

static inline const cuconst_lib::cuda_driver& cu() {
  static const cuconst_lib::cuda_driver table = [] {
    cuconst_lib::cuda_driver found;
#define FAKE_FIND(name, version, ...) \
  found.name = reinterpret_cast<decltype(found.name)>(driver_function("cu" #name, version));
    CUCONST_DRIVER_FUNCTIONS(FAKE_FIND)
    return found;
  }();
  return table;
}

}  // namespace fake
