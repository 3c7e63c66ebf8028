#include "gain.cuh"

int main(int count, char**) {
  cudaMemcpyToSymbol(gain, &count, sizeof count);
  return process(nullptr, count);
}
