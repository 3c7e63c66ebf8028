// A library that knows nothing of cuconst, and has no device code.
#include <cuda_runtime_api.h>

void helper_upload(const void* symbol, int value) { cudaMemcpyToSymbol(symbol, &value, sizeof value); }
void helper_clear(int bytes, void* address) { cudaMemset(address, 0, bytes); }

int helper_download(const void* symbol) {
  int value = 0;
  cudaMemcpyFromSymbol(&value, symbol, sizeof value);
  return value;
}
