#include <cstdio>

#include "params.cuh"

__global__ void count_cells(int* cells) { *cells = params.na * params.nz * params.nr; }

int main() {
  int* cells = nullptr;
  if (cudaMallocHost(&cells, 2 * sizeof(int)) != cudaSuccess) return std::puts("no GPU"), 1;

  count_cells<<<1, 1>>>(&cells[0]);
  upload({64, 32, 16});
  count_cells<<<1, 1>>>(&cells[1]);

  const bool right =
      cudaDeviceSynchronize() == cudaSuccess && cells[0] == 2 * 3 * 4 && cells[1] == 64 * 32 * 16;
  std::printf("%d cells, then %d: %s\n", cells[0], cells[1], right ? "right" : "WRONG");
  return right ? 0 : 1;
}
