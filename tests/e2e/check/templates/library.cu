// Templates whose cubins have many kinds of section, some of which take no room.
#ifndef ONLY_SHARED_MEMORY
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>
#endif

#include "gain.cuh"

template <class T>
__global__ void transpose(T* data) {
  __shared__ T tile[64][64];
  extern __shared__ char sized_at_launch[];
  T spilled[100];
  for (int at = 0; at < 100; ++at) spilled[at] = data[at];
  tile[threadIdx.y][threadIdx.x] = gain + spilled[sized_at_launch[threadIdx.x]];
  __syncthreads();
  *data = tile[blockIdx.x][blockIdx.y];
}

#ifndef ONLY_SHARED_MEMORY
__global__ void scan(int* data) {
  using block_scan = cub::BlockScan<int, 128>;
  __shared__ block_scan::TempStorage room;
  block_scan(room).InclusiveSum(data[threadIdx.x], data[threadIdx.x]);
}
#endif

int process(int* data, int count) {
  transpose<<<1, 1, 64>>>(data);
#ifndef ONLY_SHARED_MEMORY
  scan<<<1, 128>>>(data);
  thrust::sort(thrust::device, data, data + count);
  std::size_t room = 1 << 20;
  cub::DeviceReduce::Max(data + count, room, data, data, count);
  count = thrust::reduce(thrust::device, data, data + count);
#endif
  return count;
}
