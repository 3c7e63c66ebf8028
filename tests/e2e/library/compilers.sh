#!/bin/bash
# g++ and clang arrive at one name, also in an inline namespace and with no exceptions or RTTI. A program starts
# without a driver, and its first write says what is missing.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
command -v clang++ >/dev/null || skip "no clang"

cat >shared.cuh <<'SOURCE'
#include <cuconst/declare.hpp>
#include <cuconst/memcpy.hpp>
namespace sim { inline namespace v2 { namespace grid { CUCONST(int[SIZE], cells); } } }
SOURCE
cat >other.cu <<'SOURCE'
#include "shared.cuh"
cudaError_t upload() { const int one = 1; return cuconst::memcpy_to_symbol(sim::grid::cells, &one, sizeof one); }
SOURCE
cat >main.cpp <<'SOURCE'
#include "shared.cuh"
cudaError_t upload();
int main() { return upload() == cudaSuccess ? 0 : 1; }
SOURCE
"${nvcc[@]}" -ccbin clang++ -DSIZE=3 -O2 -Xcompiler -fno-exceptions,-fno-rtti -c other.cu

# Sizes that differ are an error only between copies of one variable.
g++ "${host_flags[@]}" -DSIZE=4 -fno-exceptions -fno-rtti -c main.cpp
"${nvcc[@]}" main.o other.o -o app "${libraries[@]}"
CUCONST_LOG=1 expect_status 1 ./app
expect_text err "'sim::v2::grid::cells' is 16 bytes in main.cpp and 12 in other.cu"

g++ "${host_flags[@]}" -DSIZE=3 -fno-exceptions -fno-rtti -c main.cpp
"${nvcc[@]}" main.o other.o -o app "${libraries[@]}"
CUCONST_LOG=1 CUDA_VISIBLE_DEVICES='' expect_status 1 ./app
grep -qE "no CUDA driver|finds no device" err || fail "the message is: $(cat err)"
