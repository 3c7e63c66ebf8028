#include "table.cuh"

__global__ void add_kernel(int* matrix) {
  const unsigned column = blockIdx.x * tile + threadIdx.x;
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  matrix[row * side + column] += table[threadIdx.x];
}

void add_table(int* matrix) { add_kernel<<<dim3(side / tile, side / tile), dim3(tile, tile)>>>(matrix); }
