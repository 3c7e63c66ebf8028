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

# The macros of version 0.2 left records that look the same but for one name, and its repair had no wrappers of today's.
printf '%s\n' '#include <cuconst/declare.hpp>' 'CUCONST(int, steps);' >old.cu
cuda -I"$CUCONST_SOURCE/include" -DType_=Type -c old.cu
refused old.o "built with the headers of cuconst 0.2; rebuild it"
echo 'char names[] __attribute__((section("cuconst_share"))) = "lane_bias";' >old_repair.cpp
cuda -shared -Xcompiler -fPIC "$source" old_repair.cpp -o old_repair.so
refused old_repair.so "has the repair of cuconst 0.2; link it again"
