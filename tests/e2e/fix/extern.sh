#!/usr/bin/env bash
# Under -rdc an extern variable has one copy. --share puts its macro in the header, where every file sees it, and a
# write by its name then works.
#
# usage: extern.sh check|run
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
[[ $1 == check ]] || need_gpu

mkdir sources
cat >sources/limits.cuh <<'END'
#pragma once
namespace sim {
extern __constant__ int limit;
}
extern __constant__ int table[];
END
cat >sources/owner.cu <<'END'
#include "limits.cuh"
__constant__ int sim::limit = 1;
__constant__ int table[2] = {10, 20};
END
cat >sources/main.cu <<'END'
#include <cstdio>
#include "limits.cuh"
__global__ void read_kernel(int* seen) { *seen = sim::limit + table[1]; }
int main() {
  int value = 5, *seen = nullptr;
  if (cudaMallocHost(&seen, sizeof *seen) != cudaSuccess) return 1;
  cudaMemcpyToSymbol("sim::limit", &value, sizeof value);
  read_kernel<<<1, 1>>>(seen);
  cudaDeviceSynchronize();
  std::printf("seen=%d\n", *seen);
}
END
enter_project sources/*
mkdir bin
cuda -g -rdc=true main.cu owner.cu -o bin/app
apply_twice --share sim::limit,table bin/app
expect_text err "-Xnvlink --ignore-host-info"
expect_text limits.cuh "CUCONST_SHARE(limit);"
expect_text owner.cu "CUCONST_SHARE(table);"  # the header does not know its size

cuda -g -rdc=true -I../include main.cu owner.cu -L../lib -lcuconst_static -optf ../link.flags -Xnvlink --ignore-host-info -o bin/app
expect_cured bin/app
expect_status 0 "$CUCONST" fix --share sim::limit bin/app
expect_text err "the program already shares 'sim::limit'"
[[ $1 == run ]] || exit 0
expect_status 0 bin/app
expect_text out "seen=25"
