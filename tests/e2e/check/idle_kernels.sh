#!/usr/bin/env bash
# A kernel that may never run is no proof of a fault.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
cat >shared.cuh <<'CODE'
static __constant__ int level;
static __constant__ int scale;
template <class T> __global__ void scale_kernel(T* out) { *out = scale; }
template <class T> __attribute__((noinline)) void scaled(T* out, int value) {
  cudaMemcpyToSymbol(scale, &value, sizeof value);
  scale_kernel<<<1, 1>>>(out);
}
CODE
cat >main.cu <<'CODE'
#include "shared.cuh"
void other(int* out, int value);
__global__ void used(int* out) { *out = level; }
int main(int count, char**) {
  cudaMemcpyToSymbol(level, &count, sizeof count);
  used<<<1, 1>>>(&count);
  scaled(&count, count);
  other(&count, count);
}
CODE
cat >part.cu <<'CODE'
#include "shared.cuh"
__global__ void unused(int* out) { *out = level; }
void run_unused(int* out) {
  cudaMemcpyToSymbol(level, out, sizeof *out);
  unused<<<1, 1>>>(out);
}
void other(int* out, int value) { scaled(out, value); }
CODE
cat >retired.cu <<'CODE'
#include "shared.cuh"
__global__ void retired(int* out) { *out = level; }
void run_retired(int* out) { retired<<<1, 1>>>(out); }
CODE
cat >forgotten.cu <<'CODE'
#include "shared.cuh"
__global__ void waiting(int* out) { *out = level; }
void set_level(int value) { cudaMemcpyToSymbol(level, &value, sizeof value); }
void other(int* out, int) { waiting<<<1, 1>>>(out); }
CODE
# Before 13.0 a template kernel's stub is always shared between files.
flags=(-g -Xcompiler -ffunction-sections)
! "$NVCC" --help | grep -- -static-global-template-stub >/dev/null || flags+=(-static-global-template-stub=false)
cuda "${flags[@]}" -c main.cu part.cu retired.cu

cuda main.o part.o retired.o -o whole
check_json whole
expect_findings "split warning scale"

# Nothing calls set_level, which may be an oversight.
cuda "${flags[@]}" main.o forgotten.cu -o forgotten
check_json forgotten
expect_findings "split warning level"
expect_json '.summary.partly_judged == {} and (.findings[0].fix | startswith("call the function that uploads it in forgotten.cu"))'

# Once it is exported, a plug-in or dlsym can reach run_retired.
cuda main.o part.o retired.o -Xlinker --export-dynamic -o exporting
check_json exporting
expect_findings "split error level" "split warning scale"

cuda main.o part.o -Xlinker --gc-sections -o collected
check_json collected
expect_findings "split warning scale"

# Stripped, nothing shows that run_unused has external linkage, so its upload and its launch are both dead.
strip whole
check_json whole
expect_findings "split warning scale"

# Under -rdc each linker keeps the first file's instance: of the setter, and of the kernel.
cuda -g -rdc=true -c main.cu part.cu
cuda main.o part.o -o relocatable
check_json relocatable
expect_findings
check_json main.o part.o
expect_findings "split warning scale"

cuda -dlink part.o main.o -o link.o
cuda main.o part.o link.o --no-device-link -o crossed
check_json crossed
expect_findings "split error scale"
