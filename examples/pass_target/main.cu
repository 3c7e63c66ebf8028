#include <cstdio>
#include <cuconst/cuconst.hpp>

#include "filters.cuh"

using filter = cuconst::symbol<float[4]>;

filter filter_for(bool keep_high) { return keep_high ? cuconst::ref(high_pass) : cuconst::ref(low_pass); }

void upload(filter target, float gain) { cuconst::set(target, {gain, 2 * gain, 2 * gain, gain}); }

int main() {
  float* sums = nullptr;
  if (cudaMallocHost(&sums, 2 * sizeof(float)) != cudaSuccess) return std::puts("no GPU"), 1;

  upload(cuconst::ref(low_pass), 1);
  upload(filter_for(true), -2);
  sum_taps(sums);

  const bool right = cudaDeviceSynchronize() == cudaSuccess && sums[0] == 6 && sums[1] == -12;
  std::printf("sums %g and %g: %s\n", sums[0], sums[1], right ? "right" : "WRONG");
  return right ? 0 : 1;
}
