// The variables, and one file's kernels. The including file defines SIDE(name).
#pragma once

#include "pairs.hpp"

#define DEFINE(name)                                               \
  __global__ void SIDE(reads_##name)(value * out) { *out = name; } \
  const side SIDE(name) = {&name, reinterpret_cast<const void*>(SIDE(reads_##name))};
#define DEFINE_CONSTANT(name)     \
  static __constant__ value name; \
  DEFINE(name)
#define DEFINE_DEVICE(name)     \
  static __device__ value name; \
  DEFINE(name)

CONSTANT_SCENES(DEFINE_CONSTANT)
DEVICE_SCENES(DEFINE_DEVICE)
