// A file with no device code, and so with placeholders that stand for no copy.
#include "variables.cuh"

void upload(const void* symbol, const void* value) { cudaMemcpyToSymbol(symbol, value, sizeof(int)); }

int write_from_host_file(int value, int* pointer) {
  cuconst::set(fine_from_host_file, {value, 2, 3, 4});
  cudaMemcpyToSymbol(outer::fine_nested, &value, sizeof value);
  cudaMemcpyToSymbol(fine_pointer_in_host_file, &pointer, sizeof pointer);
  cuconst::set(placeholder_in_host_file, value);
  upload(&fine_wrapper_in_host_file, &value);
  helper_upload(&bypass_in_host_file, value);
  cudaMemcpyFromSymbol(&value, fine_flag_in_host_file, sizeof value);
  return value + placeholder_in_host_file;
}
