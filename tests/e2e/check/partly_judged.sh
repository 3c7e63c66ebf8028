#!/usr/bin/env bash
# What could only partly be judged leaves the exit status alone, and is counted in the summary with its cause.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
need_support clang++

# counts JSON ARGUMENTS...
counts() {
  expect_status 0 "$CUCONST" check --format json "${@:2}"
  expect_json ".summary.partly_judged == $1 and .findings == [] and (.notes | length) == ($1 | length)"
}

# `weights` is split, but reader.cu also has a table that its indexed load may be of.
echo 'static __constant__ int weights[4], own[4];' >tables.cuh
cat >writer.cu <<'CODE'
#include "tables.cuh"
void write(int* values) { cudaMemcpyToSymbol(weights, values, 16); }
CODE
cat >reader.cu <<'CODE'
#include "tables.cuh"
__global__ void sum(int* out) { *out = weights[*out]; }
void run(int* values) { cudaMemcpyToSymbol(own, values, 16), sum<<<1, 1>>>(values); }
CODE
"$NVCC" -gencode arch=compute_90,code=sm_90 -Xfatbin -compress=false -g -c writer.cu reader.cu
counts '{"no_ptx": 1}' writer.o reader.o
expect_status 0 "$CUCONST" check writer.o reader.o
expect_text out "cuconst: no findings for 2 variables in 2 modules; only partly judged: 1 variable (no PTX)"

# Newer toolkits build nothing older than sm_75, so the cubin's header is made to say sm_60.
cubin=$(LC_ALL=C grep -obUaP '\x7fELF' reader.o | sed -n '2s/:.*//p')
cp reader.o old.o
printf '\x3c\x3c' | dd of=old.o bs=1 seek=$((cubin + 48)) conv=notrunc status=none
counts '{"old_architecture": 1}' writer.o old.o

# A later toolkit may bring a new kind of entry, or keep its wrappers in another section.
"$NVCC" -arch=sm_90 -c reader.cu -o newer.o
objcopy --rename-section .nvFatBinSegment=.nvNewSegment newer.o moved.o
counts '{"unknown_code": 1}' writer.o moved.o
expect_status 2 "$CUCONST" check moved.o
entry=$(($(LC_ALL=C grep -obUaP '\x50\xed\x55\xba' newer.o | head -n 1 | cut -d: -f1) + 16))
printf '\x77' | dd of=newer.o bs=1 seek=$entry conv=notrunc status=none
check_json newer.o
expect_json '.summary.partly_judged == {"unknown_code": 1}'

echo damaged >junk
objcopy --remove-section .rela.debug_info --update-section .debug_info=junk reader.o damaged.o
counts '{"no_ptx": 1, "unreadable_debug": 1}' writer.o damaged.o

echo '__constant__ int limit; __global__ void use(int* out) { *out = limit; }' >exported.cu
cuda -rdc=true -c exported.cu
counts '{"exported": 1}' exported.o

echo 'static __attribute__((constant)) int gravity;' >clang.cuh
echo '#include "clang.cuh"
__attribute__((global)) void near(int* out) { *out = gravity; }
void write(int value) { cudaMemcpyToSymbol(&gravity, &value, 4, 0, 1); }' >near.cu
echo '#include "clang.cuh"
__attribute__((global)) void far(int* out) { *out = gravity; }' >far.cu
compile_with_clang compute_75 near far
counts '{"dropped_by_clang": 1}' near.o far.o
counts '{}' near.o

# A table in a device function is right, but two of this size are not worth unpacking to see that.
cat >table.cu <<'CODE'
inline __device__ char lookup(int at) { static const char table[1500000] = {1}; return table[at]; }
static __global__ void use(int* out) { *out = lookup(*out); }
static const int launched = (use<<<1, 1>>>(nullptr), 0);
CODE
"$NVCC" -gencode arch=compute_90,code=sm_90 -Xfatbin -compress-all -c table.cu
cp table.o twin.o
counts '{"function_statics": 2}' table.o twin.o
