// A file with no device code, and so no copy. It has only the runtime's C functions.
#include <stdio.h>

#ifndef __HIP__  // HIP's own headers use these names
#define N 256
#define T float
#endif
#include <cuconst/cuconst.hpp>

#include "shared.cuh"

void from_host_file() {
  int value = 100;
  int read = 0;
  size_t size = 0;
  void* address = nullptr;
  ARRIVES(cudaMemcpyToSymbol(table, &value, 4), far_table);
  ARRIVES(cudaMemcpyToSymbolAsync("sim::shape", &value, 4, 0, cudaMemcpyHostToDevice, nullptr), far_shape);
  EXPECT(cudaMemcpyFromSymbol(&read, sim::shape, 4) == cudaSuccess && read == value);
  EXPECT(cudaGetSymbolSize(&size, table) == cudaSuccess && size == sizeof table);
  EXPECT(cudaGetSymbolAddress(&address, &table) == cudaSuccess);
  EXPECT(cudaMemcpy(&read, address, 4, cudaMemcpyDeviceToHost) == cudaSuccess && read == value - 1);
  REFUSED(cudaMemcpyToSymbol(table, &value, 4, 16), cudaErrorInvalidValue);
  REFUSED(cudaMemcpyFromSymbol(&read, table, 4, 0, cudaMemcpyHostToDevice), cudaErrorInvalidMemcpyDirection);
  REFUSED(cudaMemcpyToSymbol(&unshared, &value, 4), cudaErrorInvalidSymbol);
}
