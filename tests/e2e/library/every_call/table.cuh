// Two variables that streams.cu and graphs.cu write, and that a kernel of main.cu reads.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <cuconst/declare.hpp>

CUCONST(int[8], table);
CUCONST_DEVICE(int[8], counts);

// Memory with the same next value in each int, which is also the same in each byte.
struct sources {
  int value;
  int* pinned;
  int* on_device;
  cudaArray_t array;
};
extern sources next;
extern cudaStream_t stream;
void advance();

int far_table(int index);
void set_far_count(int value);
void write_on_streams();
void write_in_graphs();

#define EXPECT(...) \
  if (!(__VA_ARGS__)) std::printf("%s:%d: not true: %s\n", __FILE__, __LINE__, #__VA_ARGS__)
#define OK(...) EXPECT(static_cast<int>(__VA_ARGS__) == 0)

// The call succeeds, and another file's kernel then reads the next value there.
#define ARRIVES(index, ...) \
  EXPECT((advance(), static_cast<int>(__VA_ARGS__) == 0 && far_table(index) == next.value))

static inline int* own_table() {
  void* address = nullptr;
  OK(cudaGetSymbolAddress(&address, table));
  return static_cast<int*>(address);
}

static inline CUdeviceptr as_number(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

// Two rows of one int, from pinned memory to table[0] and table[4].
static inline cudaMemcpy3DParms two_rows() {
  cudaMemcpy3DParms copy{};
  copy.dstPtr = {own_table(), 16, 16, 2};
  copy.srcPtr = {next.pinned, 4, 4, 2};
  copy.extent = {4, 2, 1};
  copy.kind = cudaMemcpyHostToDevice;
  return copy;
}

template <class Copy>
static Copy two_rows_for_driver() {
  Copy copy{};
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = as_number(own_table());
  copy.dstPitch = 16;
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = next.pinned;
  copy.srcPitch = copy.WidthInBytes = 4;
  copy.Height = 2;
  return copy;
}
