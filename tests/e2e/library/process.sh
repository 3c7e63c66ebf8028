#!/bin/bash
# process.sh MACHINE: a forked child can exit, a thread can write while the process exits, and exiting waits for no
# kernel.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

"$CXX" -shared -fPIC "$here/programs/pool.cpp" -o libpool.so -pthread
"${nvcc[@]}" "$here"/programs/{process.cpp,part.cu} -o process -L . -lpool -Xlinker "-rpath=$work" "${libraries[@]}"
expect_output "0 failed" ./process fork
expect_output wrote ./process exit
for _ in 1 2 3; do expect_output "" ./process detached; done

[[ $1 == gpu ]] || exit 0
cat >endless.cu <<'SOURCE'
#include <cuconst/cuconst.hpp>
#include "programs/steps.cuh"
__global__ void endless(volatile int* flag) { while (*flag == 0) continue; }
int main() {
  int* flag = nullptr;
  cuconst::preload();
  if (cudaMalloc(&flag, 4) != cudaSuccess || cudaMemset(flag, 0, 4) != cudaSuccess) return 1;
  endless<<<1, 1>>>(flag);
}
SOURCE
"${nvcc[@]}" endless.cu -o endless "${libraries[@]}"
expect_output "" timeout 20 ./endless
