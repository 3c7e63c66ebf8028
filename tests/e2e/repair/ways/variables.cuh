// Plain CUDA with no cuconst in it. All but `apart` and the `lonely` ones are named when the program is
// linked.
#pragma once

static __constant__ int table[16];
static __constant__ int apart;
static __device__ int counter = 100;
static __device__ int sums[4];
namespace deep {
template <class T, int N>
static __constant__ T scale[N];
}

struct sight {
  int table[16], apart, scale, counter;
};

#define FILE_FUNCTIONS(file)                                                     \
  __global__ void file##_kernel(sight* seen, int add) {                          \
    for (int i = 0; i < 16; ++i) seen->table[i] = table[i];                      \
    seen->apart = apart;                                                         \
    seen->scale = deep::scale<int, 2>[1];                                        \
    seen->counter = counter += add;                                              \
    sums[1] += add;                                                              \
  }                                                                              \
  extern "C" cudaError_t file##_run(sight* seen, int add, cudaStream_t stream) { \
    file##_kernel<<<1, 1, 0, stream>>>(seen, add);                               \
    return cudaStreamSynchronize(stream);                                        \
  }                                                                              \
  extern "C" cudaError_t file##_set(int value) { return cudaMemcpyToSymbol(table, &value, sizeof value); }
