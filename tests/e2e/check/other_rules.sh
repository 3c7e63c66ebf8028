#!/usr/bin/env bash
# `mismatch`, `unwritten` and `bank-full`, and an extern declaration that misses its definition's initial value.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
cat >sizes.cuh <<'CODE'
static __constant__ int starved[COUNT];
static __constant__ int own[COUNT];
CODE
cat >one.cu <<'CODE'
#define COUNT 2
#include "sizes.cuh"
__constant__ int preset = 5;
__constant__ char big[60000] = {1};
__global__ void one(int* out) { *out = starved[1] + own[1] + big[*out]; }
void set_one(int* values) {
  cudaMemcpyToSymbol(starved, values, 8);
  cudaMemcpyToSymbol(own, values, 8);
}
CODE
cat >two.cu <<'CODE'
#define COUNT 3
#include "sizes.cuh"
extern __constant__ int preset;
__constant__ int forgotten;
__global__ void two(int* out) { *out = starved[2] + own[2] + forgotten + preset; }
void set_two(int* values) { cudaMemcpyToSymbol(own, values, 12); }
CODE
cuda -g -c one.cu two.cu

check_json one.o two.o
expect_findings "split error preset" "mismatch error starved" "unwritten warning forgotten" "mismatch warning own" \
  "bank-full warning big"
expect_json '.findings[1].details == ["8 bytes in one.cu", "12 bytes in two.cu"]'
expect_json '.findings[4].message == "one.cu uses 60020 of its 65536 bytes of constant memory"'
