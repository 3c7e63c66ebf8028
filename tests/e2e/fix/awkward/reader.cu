extern "C" {
#include "for_c.h"
}
#include "for_cpp.h"
#include "forms.cuh"

#define COPY_OUT(variable) *seen++ = *reinterpret_cast<const int*>(&variable);

__global__ void read_kernel(int* seen) {
  EACH_VARIABLE(COPY_OUT) COPY_OUT(by_template) COPY_OUT(by_pointer) COPY_OUT(with_casts) COPY_OUT(by_address)
}

void read_all(int* seen) { read_kernel<<<1, 1>>>(seen); }
