// DEFINE_READER(function, variable) defines a function that returns the int at the start of the variable, as
// this file's kernels see it.
#pragma once

#include <cuda_runtime.h>

#include "../../fake/probe.hpp"

static inline int seen_by(void (*kernel)(probe), const void* placeholder) {
  int* on_device = nullptr;
  int value = -1;
  if (cudaMalloc(&on_device, sizeof value) != cudaSuccess) return value;
  const probe asked = {placeholder, on_device, 0, sizeof value, false};
  kernel<<<1, dim3(1, 1, probe_depth)>>>(asked);
  return cudaGetLastError() == cudaSuccess &&
                 cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess
             ? value
             : -1;
}

// The host names the variable first, or clang 15 loses it under -fgpu-rdc.
#define DEFINE_READER(function, ...)                                                                    \
  static const void* function##_placeholder() { return (const void*)&__VA_ARGS__; }                     \
  static __global__ void function##_kernel(probe asked) { load_for(asked, (const void*)&__VA_ARGS__); } \
  extern "C" int function() { return seen_by(function##_kernel, function##_placeholder()); }
