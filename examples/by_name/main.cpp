#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

void read_east(double* speed);
void read_up(double* speed);

int main() {
  void* memory = nullptr;
  if (cudaMallocHost(&memory, 2 * sizeof(double)) != cudaSuccess) return std::puts("no GPU"), 1;
  auto* const speeds = static_cast<double*>(memory);

  std::size_t size = 0;
  cudaGetSymbolSize(&size, "sim::wind");
  const std::vector<double> values(size / sizeof(double), 2.5);
  cudaMemcpyToSymbol("sim::wind", values.data(), size);
  read_east(&speeds[0]);
  read_up(&speeds[1]);

  const bool right = cudaDeviceSynchronize() == cudaSuccess && speeds[0] == 2.5 && speeds[1] == 2.5;
  std::printf("sim::wind has %zu bytes: %s\n", size, right ? "right" : "WRONG");
  return right ? 0 : 1;
}
