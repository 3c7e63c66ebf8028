#!/bin/bash
# Under -rdc two files define one template kernel, each reading its own copy, and the linker keeps one of them.
# Writing the copy that it really reads is no finding, and writing the other one is.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

cat >both.cuh <<'END'
static __constant__ int level;
template <class T> __global__ void look(T* out) { *out = level; }
static int write_and_look() {
  int *out, value = 5;
  cudaMalloc(&out, sizeof value);
  cudaMemcpyToSymbol(level, &value, sizeof value);
  look<<<1, 1>>>(out);
  cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
END
printf '#include "both.cuh"\nint there() { return write_and_look(); }\n' >other.cu
printf '#include "both.cuh"\nint there();\nint main(int, char** w) { return *w[1] == 104 ? write_and_look() : there(); }\n' >main.cu
"$NVCC" -arch=sm_90 -g -rdc=true -Xnvlink --ignore-host-info main.cu other.cu -o app

seen=
for writer in here there; do
  value=0
  "$CUCONST" run -- ./app $writer 2>err || value=$?
  seen+=$value
  if ((value == 5)); then expect_no_findings; else expect_findings split:level; fi
done
[[ $seen == 50 || $seen == 05 ]] || fail "the kernel read $seen"
