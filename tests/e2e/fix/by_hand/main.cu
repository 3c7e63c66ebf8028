#include "variables.cuh"

void launch(int* out);

__global__ void count_kernel() { atomicAdd(&counter, 1); }

int main() {
  int values[2] = {1, 2};
  void* address = nullptr;
  cudaGetSymbolAddress(&address, lent);
  cudaMemcpyToSymbol(anonymous, values, sizeof(int));
  cudaMemcpyToSymbol(callback, values, sizeof values);
  cudaMemcpyToSymbol(without_rdc, values, sizeof(int));
  cudaMemcpyToSymbol(made_value, values, sizeof(int));
  cudaMemcpyToSymbol(of_local_type, values, sizeof(int));
  cudaMemcpyToSymbol(of_later_type<later_type>, values, sizeof(int));
  cudaMemcpyToSymbol(curable, values, sizeof(int));
  count_kernel<<<1, 1>>>();
  launch(static_cast<int*>(address));
  cudaMemcpyFromSymbol(values, counter, sizeof(int));
  return values[0];
}
