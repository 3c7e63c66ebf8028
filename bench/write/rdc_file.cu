// The usual cure, for comparison: one copy, under -rdc.
#include "file.hpp"

__constant__ unsigned only_copy[value_words];

__global__ void rdc_kernel(unsigned wanted, unsigned last, unsigned* wrong) {
  if (only_copy[0] != wanted || only_copy[last] != wanted) atomicAdd(wrong, 1);
}

const std::vector<file>& rdc_files() {
  static const std::vector<file> self{
      {{only_copy}, [](unsigned wanted, unsigned last, unsigned* wrong, cudaStream_t stream) {
         rdc_kernel<<<1, 1, 0, stream>>>(wanted, last, wrong);
       }}};
  return self;
}

__global__ void occupy_kernel(int microseconds) {
  for (int i = 0; i < microseconds; ++i) __nanosleep(1000);
}

void occupy_gpu(int microseconds, cudaStream_t stream) {
  int blocks = 0;
  int threads = 0;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, occupy_kernel);
  occupy_kernel<<<blocks, threads, 0, stream>>>(microseconds);
}
