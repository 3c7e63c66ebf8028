#include <algorithm>

#include "table.cuh"

sources next;
cudaStream_t stream;

namespace {

int* seen = nullptr;

__global__ void read_kernel(int* result, int index) { *result = table[index]; }
__global__ void count_kernel(int value) { counts[0] = value; }

}  // namespace

void advance() {
  next.value = ((next.value & 0xFF) % 100 + 1) * 0x01010101;
  std::fill_n(next.pinned, 8, next.value);
  OK(cudaMemcpy(next.on_device, next.pinned, 32, cudaMemcpyDefault));
  OK(cudaMemcpy2DToArray(next.array, 0, 0, next.pinned, 16, 16, 2, cudaMemcpyDefault));
  OK(cudaDeviceSynchronize());
}

int far_table(int index) {
  OK(cudaDeviceSynchronize());
  read_kernel<<<1, 1>>>(seen, index);
  OK(cudaDeviceSynchronize());
  return *seen;
}

void set_far_count(int value) { count_kernel<<<1, 1, 0, stream>>>(value); }

int main() {
  const cudaChannelFormatDesc of_ints = cudaCreateChannelDesc<int>();
  OK(cudaMallocHost(&seen, sizeof *seen));
  OK(cudaMallocHost(&next.pinned, 32));
  OK(cudaMalloc(&next.on_device, 32));
  OK(cudaMallocArray(&next.array, &of_ints, 4, 2));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  write_on_streams();
  write_in_graphs();
  OK(cudaGetLastError());
}
