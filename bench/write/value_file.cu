#include "file.hpp"

static __constant__ unsigned value[value_words];
SHARE(value);
static __device__ char large[large_size];
SHARE(large);

static __global__ void check_kernel(unsigned wanted, unsigned last, unsigned* wrong) {
  if (value[0] != wanted || value[last] != wanted) atomicAdd(wrong, 1);
}

static __global__ void empty_kernel() {}

static void check(unsigned wanted, unsigned last, unsigned* wrong, cudaStream_t stream) {
  check_kernel<<<1, 1, 0, stream>>>(wanted, last, wrong);
}

static const file& self =
    OWN_KIND.emplace_back(file{{value, large}, check, reinterpret_cast<const void*>(empty_kernel)});
