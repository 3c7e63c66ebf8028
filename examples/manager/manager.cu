#include <cstdio>

#include "world.cuh"

int main() {
  const float earth = 9.81f;
  float* speeds = nullptr;
  if (cudaMallocHost(&speeds, 2 * sizeof(float)) != cudaSuccess) return std::puts("no GPU"), 1;

  cuconst::set(gravity, earth);
  fall(&speeds[0]);
  glide(&speeds[1]);

  const bool right = cudaDeviceSynchronize() == cudaSuccess && speeds[0] == earth && speeds[1] == earth / 2;
  std::printf("fall %g, glide %g: %s\n", speeds[0], speeds[1], right ? "right" : "WRONG");
  return right ? 0 : 1;
}
