#pragma once
#include <cuconst/cuconst.hpp>

CUCONST(int, early);

int read_in_first();
int read_in_last();
void set_in_last(int value);

#define DEFINE_READER(name)                                          \
  __global__ void name##_kernel(int* out) { *out = early; }          \
  int name() {                                                       \
    int* out = nullptr;                                              \
    if (cudaMallocHost(&out, sizeof *out) != cudaSuccess) return -1; \
    name##_kernel<<<1, 1>>>(out);                                    \
    return cudaDeviceSynchronize() == cudaSuccess ? *out : -1;       \
  }
