// CUDA's own calls, in each way that people write them.
#include <stdio.h>

#include "../reader.cuh"

// Names that projects use.
#define N 256
#define U 1

// A project's macro with the call's own name.
#if !defined(cudaMemcpyFromSymbol)
#define cudaMemcpyFromSymbol(...) (cudaMemcpyFromSymbol)(__VA_ARGS__)
#endif

#ifndef _WIN32  // where only what follows the header can be caught
static cudaError_t before_the_header(const void* symbol, const void* source) {
  return cudaMemcpyToSymbol(symbol, source, 4);
}
#endif

#include "shared.cuh"

DEFINE_READER(own_unshared, unshared)

int failures = 0;

namespace {

#define gpuMemcpyToSymbol cudaMemcpyToSymbol

template <class T>
cudaError_t wrapper(const T& symbol, const int* source) {
  return ::cudaMemcpyToSymbol(symbol, source, sizeof *source);
}

cudaError_t by_pointer(int* const target, const void* source) {
  return cudaMemcpyToSymbol(target, source, 4);
}

cudaError_t restricted(const void* __restrict__ symbol, const int* source) {
  return cudaMemcpyToSymbol(symbol, source, 4);
}

CUCONST_SHARE(table);  // again, and from an anonymous namespace

void writes() {
  int value = 0;
  const void* const untyped = &value;
  const char* name = "table";
  cudaStream_t stream = nullptr;
  int* on_device = nullptr;
  EXPECT(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  EXPECT(cudaMalloc(&on_device, sizeof value) == cudaSuccess);

  ARRIVES(cudaMemcpyToSymbol(table, &value, 4), far_table);
  ARRIVES(cudaMemcpyToSymbol(sim::shape, untyped, 4), far_shape);
  ARRIVES(cudaMemcpyToSymbol(buffer, &value, 4), far_buffer);
  ARRIVES(cudaMemcpyToSymbolAsync(table, &value, 4, 0, cudaMemcpyHostToDevice), far_table);
  ARRIVES(cudaMemcpyToSymbolAsync(table, untyped, 4, 0, cudaMemcpyDefault, stream), far_table);
  ARRIVES(((void)cudaMemcpy(on_device, &value, 4, cudaMemcpyHostToDevice),
           cudaMemcpyToSymbol(table, on_device, 4, 0, cudaMemcpyDeviceToDevice)),
          far_table);
  ARRIVES(cudaMemcpyToSymbol(far_getter(), untyped, 4), far_table);
  ARRIVES(by_pointer(table, &value), far_table);
  ARRIVES(cudaMemcpyToSymbol(&sim::shape, untyped, 4), far_shape);
  ARRIVES(cudaMemcpyToSymbol(&buffer, untyped, 4), far_buffer);
  ARRIVES(cudaMemcpyToSymbol(static_cast<const void*>(table), &value, 4), far_table);
  ARRIVES(cudaMemcpyToSymbol("sim::shape", untyped, 4), far_shape);
  ARRIVES(cudaMemcpyToSymbol(name, untyped, 4), far_table);
  ARRIVES(wrapper(sim::shape, &value), far_shape);
  ARRIVES(restricted(table, &value), far_table);
  ARRIVES(restricted(&unshared, &value), own_unshared);
  ARRIVES(gpuMemcpyToSymbol(table, &value, 4), far_table);
#ifdef __HIP__
  ARRIVES(hipMemcpyToSymbol(HIP_SYMBOL(table), &value, 4), far_table);
#endif
  ARRIVES(cudaMemcpyToSymbol(static_cast<const void*>(table), untyped, 4), far_table);
  ARRIVES(cudaMemcpyToSymbolAsync(static_cast<const Shape&>(sim::shape), untyped, 4, 0, cudaMemcpyDefault),
          far_shape);
  ARRIVES(cudaMemcpyToSymbol<Shape>(sim::shape, &value, 4), far_shape);

  void* address = nullptr;
  EXPECT(cudaGetSymbolAddress(&address, table) == cudaSuccess);
  ARRIVES(cudaMemcpy(address, &value, 4, cudaMemcpyHostToDevice), far_table);
  ARRIVES(cudaMemcpyAsync(address, &value, 4, cudaMemcpyDefault, stream), far_table);
  EXPECT(cudaMemsetAsync(address, 1, 4, stream) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess &&
         far_table() == 0x01010101);
#ifndef _WIN32
  ARRIVES(before_the_header(table, &value), far_table);
#endif
  // Some programs keep the value in the placeholder, and upload that.
  int* const placeholder = table;
  ARRIVES((*placeholder = value, cudaMemcpyToSymbol(table, placeholder, 4)), far_table);

  const int other = -5;
  EXPECT(cudaMemcpyToSymbol(table, &other, 4, 12) == cudaSuccess && far_table() == value);
  EXPECT(cudaMemcpyFromSymbol(&value, "table", 4, 12) == cudaSuccess && value == other);

  ARRIVES(cudaMemcpyToSymbol(unshared, &value, 4), own_unshared);
  ARRIVES(cudaMemcpyToSymbol(static_cast<const void*>(&unshared), &value, 4), own_unshared);
  EXPECT(far_unshared() == 0);

  REFUSED(cudaMemcpyToSymbol(table, &value, 4, 13), cudaErrorInvalidValue);
  REFUSED(cudaMemcpyToSymbol(table, nullptr, 4), cudaErrorInvalidValue);
  REFUSED(cudaMemcpyToSymbol(table, &value, 4, 0, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
  REFUSED(cudaMemcpyToSymbol(&unshared, &value, 4), cudaErrorInvalidSymbol);
  REFUSED(cudaMemcpyToSymbol("no such name", &value, 4), cudaErrorInvalidSymbol);
  REFUSED(cudaMemcpyToSymbol(reinterpret_cast<char*>(on_device), &value, 4), cudaErrorInvalidSymbol);

#ifndef __HIP__  // where every call overwrites it
  // An error that the program has not looked at yet stays.
  EXPECT(cudaGetDeviceCount(nullptr) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol("table", &value, 4) == cudaSuccess &&
         cudaGetLastError() == cudaErrorInvalidValue);
#endif
}

void look_ups() {
  size_t size = 0;
  void* plain = nullptr;
  void* by_name = nullptr;
  EXPECT(cudaGetSymbolSize(&size, "table") == cudaSuccess && size == sizeof table);
  EXPECT(cudaGetSymbolAddress(&plain, table) == cudaSuccess &&
         cudaGetSymbolAddress(&by_name, "table") == cudaSuccess);
  EXPECT(plain == by_name);
}

}  // namespace

int main() {
  writes();
  look_ups();
  from_host_file();
  return failures != 0;
}
