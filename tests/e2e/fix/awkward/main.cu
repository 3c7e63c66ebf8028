#include <cstdio>

#include "wrappers.cuh"

extern "C" {
#include "for_c.h"
}
#include "for_cpp.h"
#include "forms.cuh"

void read_all(int* seen);

#define WRITE_NEXT(variable) cudaMemcpyToSymbol(variable, &++count, sizeof count);

int main() {
  int count = 0;
  EACH_VARIABLE(WRITE_NEXT)
  upload(by_template, ++count);
  upload_int(&by_pointer, ++count);
  cudaMemcpyToSymbol(static_cast<const void*>(&with_casts), static_cast<const void*>(&++count), sizeof count);
  void* address = nullptr;
  cudaGetSymbolAddress(&address, by_address);
  cudaMemcpy(address, &++count, sizeof count, cudaMemcpyHostToDevice);
  int* seen = nullptr;
  if (cudaMallocHost(&seen, count * sizeof *seen) != cudaSuccess) return 1;
  read_all(seen);
  cudaDeviceSynchronize();
  int right = 0;
  for (int at = 0; at < count; ++at) right += seen[at] == at + 1;
  std::printf("%d of %d are right\n", right, count * from_c() * from_cpp());
}
