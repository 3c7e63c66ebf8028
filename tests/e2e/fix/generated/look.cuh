// Runs a kernel that copies out one int. On the fake runtime, stand_in.cpp tells which copy that kernel
// reads.
#pragma once

#include <cstdio>

#include "fake/probe.hpp"

const void* placeholder_for(const void* kernel, const char* variable);
void upload(const void* symbol, int value);

static inline int look(void (*kernel)(probe), const char* variable) {
  int* on_device = nullptr;
  int value = -1;
  cudaMalloc(&on_device, sizeof value);
  kernel<<<1, dim3(1, 1, probe_depth)>>>(probe{
      placeholder_for(reinterpret_cast<const void*>(kernel), variable), on_device, 0, sizeof value, false});
  cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
