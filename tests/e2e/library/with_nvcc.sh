#!/bin/bash
# with_nvcc.sh MACHINE NVCC: files that clang built and files that NVIDIA's nvcc built have one value, in one program and
# in plug-ins, whichever of them writes.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$1"
theirs=("$(readlink -f "$2")" -Wno-deprecated-gpu-targets "${nvcc[@]:1}")

cat >part.cu <<'SOURCE'
#include <cuconst/declare.hpp>
#include "reader.cuh"
namespace sim { inline namespace v2 { __constant__ int steps; CUCONST_SHARE(steps); } }
template <class T, int N> static __constant__ T taps[N];
CUCONST_SHARE(taps<long, 4>);
#define DEFINE(first, second) DEFINE_READER(first, sim::steps) DEFINE_READER(second, taps<long, 4>)
DEFINE(READ_STEPS, READ_TAPS)
extern "C" int WRITE(int value) {
  return cudaMemcpyToSymbol(sim::steps, &value, 4) + cudaMemcpyToSymbol(taps<long, 4>, &value, 4);
}
SOURCE
cat >main.cpp <<'SOURCE'
#include <cstdio>
extern "C" int read_steps(), read_taps(), write_steps(int), their_steps(), their_taps(), their_write(int);
int main() {
  write_steps(1), std::printf("%d%d", their_steps(), their_taps());
  their_write(2), std::printf("%d%d", read_steps(), read_taps());
}
SOURCE
"${nvcc[@]}" -c part.cu -o ours.o -DREAD_STEPS=read_steps -DREAD_TAPS=read_taps -DWRITE=write_steps
"${theirs[@]}" -c part.cu -o theirs.o -DREAD_STEPS=their_steps -DREAD_TAPS=their_taps -DWRITE=their_write
"${nvcc[@]}" main.cpp ours.o theirs.o "${one_file[@]}" -o app
expect_output 1122 ./app

build_loader
"${nvcc[@]}" -shared ours.o "${one_file[@]}" -o clang.so
"${theirs[@]}" -rdc=true -shared part.cu "${one_file[@]}" -o nvcc.so -DREAD_STEPS=read_steps -DREAD_TAPS=read_taps -DWRITE=write_steps
# With the CUDA 12 that clang needs, nvcc's own files must wait for each other too.
"${theirs[@]}" -c "$here/programs/part.cu" -o first.o
"${theirs[@]}" -c "$here/programs/part.cu" -o second.o -DREADER=second
"${theirs[@]}" -shared first.o "${one_file[@]}" -o writer.so
"${theirs[@]}" -shared first.o second.o "${one_file[@]}" -o late.so
expect_output "5;5;" ./loader load ./writer.so write ./writer.so 5 load ./late.so read ./late.so call ./late.so second

for order in "./clang.so ./nvcc.so" "./nvcc.so ./clang.so"; do
  read -r first late <<<"$order"
  expect_output "5;5;6;" ./loader load "$first" write "$first" 5 load "$late" read "$late" call "$late" read_taps \
    write "$late" 6 read "$first"
done
