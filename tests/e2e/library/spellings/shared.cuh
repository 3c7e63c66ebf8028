// A header as it always was, with the one line added for each variable. It is C++11.
#pragma once
#include <cuda_runtime_api.h>

#include <cuconst/declare.hpp>

struct Shape {
  int na, nz;
};

static __constant__ int table[4];
CUCONST_SHARE(table);
namespace sim {
static __device__ Shape shape;
CUCONST_SHARE(shape);
}  // namespace sim
static __constant__ int* __restrict__ buffer;
CUCONST_SHARE(buffer);

static __constant__ int unshared;

extern "C" {
int far_table();
int far_shape();
int far_buffer();
int far_unshared();
int* far_getter();
void from_host_file();
extern int failures;
}

#define EXPECT(condition) \
  if (!(condition)) printf("%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), ++failures

// The call succeeds, and another file's kernel then reads `value`.
#define ARRIVES(call, reader) \
  EXPECT((++value, (call) == cudaSuccess && cudaDeviceSynchronize() == 0 && reader() == value))
// The call gives this code, in both ways.
#define REFUSED(call, code) EXPECT((call) == (code) && cudaGetLastError() == (code))
