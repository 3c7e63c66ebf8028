#!/usr/bin/env bash
# Builds that the checker cannot see into get exit status 2 and a reason, never a clean verdict.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
source=$CUCONST_SOURCE/tests/cases/split-header-array/bias.cu

refused() {
  expect_status 2 "$CUCONST" check "$1"
  cat err >>out
  expect_text out "$1: "
  expect_text out "$2"
  expect_no_text out "no findings"
}

cuda -Xcompiler -mcmodel=large -c "$source" -o large.o
refused large.o "large code model"
cuda -Xcompiler -mcmodel=large,-fno-pie -c "$source" -o fixed.o
refused fixed.o "large code model"
"$NVCC" -gencode arch=compute_90,code=lto_90 -dc "$source" -o device_lto.o
refused device_lto.o "LTO"
cuda -Xcompiler -flto -c "$source" -o host_lto.o
refused host_lto.o "LTO"
