#include "filters.cuh"

__global__ void sum_kernel(float* sums) {
  const float* taps = threadIdx.x == 0 ? low_pass : high_pass;
  sums[threadIdx.x] = taps[0] + taps[1] + taps[2] + taps[3];
}

// Stores the sum of each filter's taps.
void sum_taps(float* sums) { sum_kernel<<<1, 2>>>(sums); }
