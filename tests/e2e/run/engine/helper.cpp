// A library that is not linked with cuconst.
#include <cuda_runtime_api.h>

void helper_write(void* address, int value) {
  cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice);
}
