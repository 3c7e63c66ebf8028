#!/usr/bin/env bash
# clang gives each file its own copy of an inline variable or a variable template, but registers it only where host code
# names it. The checker finds the others in the device code.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
need_support clang++

cat >world.cuh <<'CODE'
inline __attribute__((device)) int level;
template <class Type> __attribute__((constant)) Type scale;
inline __attribute__((device)) int fine_far_only, fine_near_only;
#define UPLOAD(variable) cudaMemcpyToSymbol(&variable, &value, 4, 0, 1)
CODE
cat >near.cu <<'CODE'
#include "world.cuh"
__attribute__((global)) void near(int* out) { *out = level + scale<int> + fine_near_only; }
void write_near(int value) { UPLOAD(level), UPLOAD(scale<int>), UPLOAD(fine_near_only); }
CODE
cat >far.cu <<'CODE'
#include "world.cuh"
__attribute__((global)) void far(int* out) { *out = level + scale<int> + scale<char> + fine_far_only; }
void write_far(int value) { UPLOAD(fine_far_only); }
CODE
for clang in clang++ clang++-19; do
  command -v $clang >/dev/null || continue
  for code in compute_75 "[sm_75,compute_75]"; do
    CLANG=$clang compile_with_clang "$code" near far
    "$CXX" -shared near.o far.o -o library.so
    for files in library.so "near.o far.o"; do
      # shellcheck disable=SC2086
      check_json $files && expect_same_in_full $files
      expect_findings "split error level" "split error scale<int>"
      expect_json 'all(.findings[]; (.declaration.file | endswith("world.cuh")) and .readers[0].kernel == "far")'
      expect_json 'all(.findings[]; .fix | startswith("add CUCONST_SHARE"))'
    done
    # The names have linkage, which proves as much as debug information does.
    strip library.so
    check_json library.so
    expect_findings "split error level" "split error scale<int>"
  done
done
