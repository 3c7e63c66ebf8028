#include <cuconst/declare.hpp>

#include "file.hpp"

CUCONST(unsigned[value_words], value);

static __global__ void check_kernel(unsigned wanted, unsigned last, unsigned* wrong) {
  if (value[0] != wanted || value[last] != wanted) atomicAdd(wrong, 1);
}

static void check(unsigned wanted, unsigned last, unsigned* wrong, cudaStream_t stream) {
  check_kernel<<<1, 1, 0, stream>>>(wanted, last, wrong);
}

static const file& self = files().emplace_back(file{{value}, check});
