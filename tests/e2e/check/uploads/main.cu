#include "variables.cuh"

static __constant__ int fine_namesake;
static __constant__ int fine_default_kept = 4;

static __constant__ int placeholder_address;
static __constant__ int placeholder_first_element[4];
static __device__ int placeholder_read_by_address;
static __constant__ int fine_void_pointer;
// Nothing calls their setter.
static __constant__ int unwritten_alone, fine_lone_default = 3;

static __global__ void near(int* out) {
  placeholder_read_by_address = *out;
  *out = split_forgotten + fine_both_read + fine_retired + fine_default_kept + placeholder_address +
         placeholder_first_element[*out] + fine_void_pointer + unwritten_alone + fine_lone_default;
}

__attribute__((noinline)) void override_defaults(int value) {
  cudaMemcpyToSymbol(unread_override, &value, sizeof value);
  cudaMemcpyToSymbolAsync(unread_on_device, &value, sizeof value);
  cudaMemcpyToSymbol(fine_namesake, &value, sizeof value);
  cudaMemcpyToSymbol(fine_read_back, &value, sizeof value);
}

void set_alone(int value) {
  cudaMemcpyToSymbol(unwritten_alone, &value, sizeof value);
  cudaMemcpyToSymbol(fine_lone_default, &value, sizeof value);
}

int main(int value, char**) {
  set_defaults(1);
  override_defaults(value);
  set_in_each_file(value);
  cudaMemcpyToSymbol(split_forgotten, &value, sizeof value);
  cudaMemcpyToSymbol(fine_both_read, &value, sizeof value);
  cudaMemcpyToSymbol(fine_beside_useful, &value, sizeof value);
  cudaMemcpyToSymbol(fine_retired, &value, sizeof value);
  cudaMemcpyToSymbol(fine_default_kept, &value, sizeof value);

  cudaMemcpyToSymbol(&placeholder_address, &value, sizeof value);
  cudaMemcpyToSymbolAsync(&placeholder_first_element[0], &value, sizeof value);
  cudaMemcpyToSymbol(static_cast<const void*>(&fine_void_pointer), &value, sizeof value);
  cudaMemcpyToSymbol(getter(), &value, sizeof value);
  cudaMemcpyToSymbol(reference(), &value, sizeof value);
  const void* symbol = void_getter();
  cudaMemcpyToSymbol(symbol, &value, sizeof value);
  int* pointer = dereferenced();
  cudaMemcpyToSymbol(*pointer, &value, sizeof value);

  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  near<<<1, 1>>>(out);
  launch(out);
  cudaMemcpyFromSymbol(&value, &placeholder_read_by_address, sizeof value);
  cudaMemcpyFromSymbol(&value, fine_read_back, sizeof value);
  return value;
}
