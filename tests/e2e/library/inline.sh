#!/bin/bash
# inline.sh MACHINE: clang takes an inline variable, and a variable template that is not static, without -rdc.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

cat >shared.cuh <<'SOURCE'
#include <cuconst/declare.hpp>
#include "reader.cuh"
inline __device__ int level;
CUCONST_SHARE(level);
template <class Type> __constant__ Type scale;
CUCONST_SHARE(scale<int>);
SOURCE
printf '#include "shared.cuh"\nDEFINE_READER(far_level, level)\nDEFINE_READER(far_scale, scale<int>)\n' >far.cu
cat >main.cu <<'SOURCE'
#include <cstdio>
#include "shared.cuh"
extern "C" int far_level(), far_scale();
int main() {
  const int values[] = {5, 7};
  if (cudaMemcpyToSymbol(level, &values[0], 4) != cudaSuccess || cudaMemcpyToSymbol(scale<int>, &values[1], 4) != cudaSuccess) return 1;
  std::printf("%d %d\n", far_level(), far_scale());
}
SOURCE
"${nvcc[@]}" main.cu far.cu "${one_file[@]}" -o app
expect_output "5 7" ./app
