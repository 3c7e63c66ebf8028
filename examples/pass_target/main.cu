#include <cstdio>

float* filter_for(bool keep_high);
void sum_taps(float* sums);

void upload(float* target, float gain) {
  const float taps[4] = {gain, 2 * gain, 2 * gain, gain};
  cudaMemcpyToSymbol(target, taps, sizeof taps);
}

int main() {
  float* sums = nullptr;
  if (cudaMallocHost(&sums, 2 * sizeof(float)) != cudaSuccess) return std::puts("no GPU"), 1;

  upload(filter_for(false), 1);
  upload(filter_for(true), -2);
  sum_taps(sums);

  const bool right = cudaDeviceSynchronize() == cudaSuccess && sums[0] == 6 && sums[1] == -12;
  std::printf("sums %g and %g: %s\n", sums[0], sums[1], right ? "right" : "WRONG");
  return right ? 0 : 1;
}
