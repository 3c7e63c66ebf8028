#include "variables.cuh"

// main.cu has a variable of each of these names too.
static __constant__ int fine_namesake;
static __constant__ int fine_default_kept = 4;

static __global__ void far(int* out) {
  *out = unread_override + unread_on_device + split_forgotten + fine_one_setter + fine_both_read +
         fine_beside_useful + fine_read_back + fine_namesake + fine_default_kept;
}

// main.cu reaches these through functions.
static __constant__ int placeholder_getter[2], fine_reference, fine_void_getter, fine_dereferenced;
int* getter() { return placeholder_getter; }
int& reference() { return fine_reference; }
const void* void_getter() { return &fine_void_getter; }
int* dereferenced() { return &fine_dereferenced; }

static __global__ void retired(int* out) { *out = fine_retired; }

void set_defaults(int value) {
  cudaMemcpyToSymbol(unread_override, &value, sizeof value);
  cudaMemcpyToSymbol(unread_on_device, &value, sizeof value);
  cudaMemcpyToSymbol(fine_both_read, &value, sizeof value);
  cudaMemcpyToSymbol(fine_beside_useful, &value, sizeof value);
  cudaMemcpyToSymbol(fine_read_back, &value, sizeof value);
  cudaMemcpyToSymbol(fine_namesake, &value, sizeof value);
  set_in_each_file(value);
}

void launch(int* out) { far<<<1, 1>>>(out); }

void set_forgotten(int value) { cudaMemcpyToSymbol(split_forgotten, &value, sizeof value); }
void set_default_kept(int value) { cudaMemcpyToSymbol(fine_default_kept, &value, sizeof value); }
void set_retired(int value) { cudaMemcpyToSymbol(fine_retired, &value, sizeof value); }
void launch_retired(int* out) { retired<<<1, 1>>>(out); }
