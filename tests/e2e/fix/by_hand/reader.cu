#include "variables.cuh"

__global__ void read_kernel(int* out) {
  atomicAdd(&counter, 1);
  *out = callback(anonymous + lent + without_rdc + made_value + of_local_type.value +
                  of_later_type<later_type> + curable);
}

void launch(int* out) { read_kernel<<<1, 1>>>(out); }
