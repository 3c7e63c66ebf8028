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
__global__ void one(int* out) { *out = starved[1] + own[1]; }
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
expect_same_in_full one.o two.o
expect_findings "split error preset" "mismatch error starved" "unwritten warning forgotten" "mismatch warning own"
expect_json '.findings[1].details == ["8 bytes in one.cu", "12 bytes in two.cu"]'

echo 'static __constant__ char table[SIZE] = {1}; static __global__ void use(int* out) { *out = table[*out]; }
static const int launched = (use<<<1, 1>>>(nullptr), 0);' >table.cu
for name in half second full; do cp table.cu $name.cu; done
# A constant inside a function is not registered, and the link keeps one instance of an inline function's.
echo 'inline __device__ char lookup(int at) { static __constant__ char local[40000] = {1}; return local[at]; }
static __global__ void use(int* out) { *out = lookup(*out); }' >local.cu
cuda -rdc=true -DSIZE=30000 -c half.cu second.cu local.cu
cp local.o twin.o
cuda -rdc=true -DSIZE=62000 -c full.cu
check_json full.o
expect_findings
check_json half.o second.o
expect_findings "bank-full warning table"
expect_same_in_full half.o second.o
check_json local.o twin.o
expect_findings
check_json half.o local.o
expect_findings "bank-full error lookup(int)::local"
check_json half.o full.o
expect_findings "bank-full error table"
expect_json '.findings[0].message | contains("92000 of the 65536 bytes")'
ar rc full.a full.o
check_json half.o full.a
expect_findings "bank-full warning table"
expect_status 0 "$CUCONST" list half.o full.o
expect_text out "the -rdc objects together: 92000 bytes (140%)"
