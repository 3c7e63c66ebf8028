// The shared variables of the GPU tests, and what each of their .cu files offers to the tests' .cpp files.
#pragma once

#include <cuda_runtime.h>

#include <cuconst/declare.hpp>

struct alignas(16) Params {
  int na, nz, nr;
};

struct Defaults {
  int steps = 7;
  float rate = 0.5F;
};

constexpr int table_size = 200000;  // more than is staged

CUCONST(int, scalar);
CUCONST(int, neighbour);
CUCONST(Params, params);
CUCONST(float[4], taps);
CUCONST(short[2][3][4], grid);
CUCONST(unsigned char[6001], bytes);
CUCONST(const int*, pointer);
CUCONST_DEVICE(int[table_size], table);
CUCONST_DEVICE(int, hits);

// No test writes these two.
CUCONST(Defaults, defaults);
CUCONST(double[3], primes, {2, 3, 5});

namespace outer::inner {
inline namespace v1 {
CUCONST(long long, nested, -1);
}
}  // namespace outer::inner

static __constant__ int older;
CUCONST_SHARE(older);

// What a kernel read.
struct sight {
  int scalar, neighbour, older, pointee;
  Params params;
  float taps[4];
  short grid[2][3][4];
  unsigned char bytes[6001];
  int table[table_size];
  Defaults defaults;
  double primes[3];
  long long nested;
};

struct module {
  const char* name;
  bool can_launch_at_once;  // from its own static initialiser
  void (*look)(sight* seen, cudaStream_t stream);
  // Counts a wrong `scalar`, read before and after a pause.
  void (*check)(int wanted, int pause_ns, unsigned* wrong, cudaStream_t stream);
  void (*set_on_stream_0)(int value);
  // CUDA's own calls on `scalar`.
  cudaError_t (*upload_async)(const int* source, cudaStream_t stream);
  cudaError_t (*upload)(const int* source);
  void (*count_hits)(int threads, cudaStream_t stream);
};
