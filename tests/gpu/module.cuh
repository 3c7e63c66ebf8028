// The body of each .cu file of the GPU tests. They differ in their flags and in MODULE_NAME.
#pragma once

#include <cuconst/cuconst.hpp>

#include "gpu/modules.hpp"
#include "gpu/pause.cuh"
#include "gpu/variables.cuh"

namespace MODULE_NAME {

__global__ void look_kernel(sight* seen) {
  for (unsigned i = threadIdx.x; i < sizeof bytes; i += blockDim.x) seen->bytes[i] = bytes[i];
  for (unsigned i = threadIdx.x; i < table_size; i += blockDim.x) seen->table[i] = table[i];
  if (threadIdx.x != 0) return;
  seen->scalar = scalar;
  seen->neighbour = neighbour;
  seen->older = older;
  seen->pointee = pointer != nullptr ? *pointer : 0;
  seen->params = params;
  seen->defaults = defaults;
  seen->nested = outer::inner::nested;
  memcpy(seen->taps, taps, sizeof taps);
  memcpy(seen->grid, grid, sizeof grid);
  memcpy(seen->primes, primes, sizeof primes);
}

__global__ void check_kernel(int wanted, int pause_ns, unsigned* wrong) {
  const int before = scalar;
  for (int left = pause_ns; left > 0; left -= 1000) pause_for_a_microsecond();
  // Through global memory, because the constant cache would hide a write that lands during the pause.
  const int* generic = &scalar;
#ifdef __HIP__
  asm volatile("" : "+v"(generic));
#else
  asm volatile("" : "+l"(generic));
#endif
  const int after = *static_cast<const volatile int*>(generic);
  if (before != wanted || after != wanted) atomicAdd(wrong, 1);
}

__global__ void count_kernel() { atomicAdd(&hits, 1); }

constexpr bool can_launch_at_once =
    !CUCONST_DETAIL_DEVICE_LINKED && !CUCONST_DETAIL_IS_GPU_CLANG && !CUCONST_DETAIL_IS_WINDOWS;

const module self = {
    MODULE_TEXT,
    can_launch_at_once,
    [](sight* seen, cudaStream_t stream) { look_kernel<<<1, 1024, 0, stream>>>(seen); },
    [](int wanted, int pause_ns, unsigned* wrong, cudaStream_t stream) {
      check_kernel<<<1, 1, 0, stream>>>(wanted, pause_ns, wrong);
    },
    [](int value) { cuconst::set(scalar, value, nullptr); },
    [](const int* source, cudaStream_t stream) {
      return cudaMemcpyToSymbolAsync(scalar, source, sizeof *source, 0, cudaMemcpyDefault, stream);
    },
    [](const int* source) { return cudaMemcpyToSymbol(scalar, source, sizeof *source); },
    [](int threads, cudaStream_t stream) { count_kernel<<<1, threads, 0, stream>>>(); },
};

const struct presence {
  presence() { module_arrived(&self, self.can_launch_at_once); }
  ~presence() { module_left(&self); }
} present;

}  // namespace MODULE_NAME
