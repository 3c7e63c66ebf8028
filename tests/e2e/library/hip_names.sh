#!/bin/bash
# hip_names.sh MACHINE: on NVIDIA's cards, HIP's calls reach every copy too, whichever header comes first.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$1" -I "$CUCONST_SOURCE/tests"

cat >main.cu <<'SOURCE'
#include FIRST
#include "platforms/hip_on_nvidia.hpp"
#include <hip/hip_runtime.h>
#include "programs/steps.cuh"
extern "C" int read_steps();
int main() {
  const int one = 1;
  const void* const two = "\2\0\0";
  const hipError_t first = hipMemcpyToSymbol(HIP_SYMBOL(steps), &one, 4);
  printf("%d %d ", first, read_steps());
  const hipError_t second = hipMemcpyToSymbolAsync(HIP_SYMBOL(steps), two, 4, 0, hipMemcpyHostToDevice);
  printf("%d %d ", second, read_steps());
  printf("%d", hipMemcpyToSymbol(HIP_SYMBOL(steps), &one, 4, 1) == hipErrorInvalidValue);
}
SOURCE
"${nvcc[@]}" -c "$here/programs/part.cu"
for first in '<cuconst/declare.hpp>' '<stdio.h>'; do
  "${nvcc[@]}" "-DFIRST=$first" main.cu part.o "${one_file[@]}" -o app
  expect_output "0 1 0 2 1" ./app
done
