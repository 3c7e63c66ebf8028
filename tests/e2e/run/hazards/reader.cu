#include "shared.cuh"

static __global__ void read_gains(int* out) { *out = unread_gain + clean_own_gain; }

void set_defaults() {
  const int one = 1;
  cudaMemcpyToSymbol(unread_gain, &one, sizeof one);
  cudaMemcpyToSymbol(clean_own_gain, &one, sizeof one);
}

void launch_readers(int* out) { read_gains<<<1, 1>>>(out); }
