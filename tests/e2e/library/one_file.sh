#!/bin/bash
# one_file.sh MACHINE: the README's command is a whole build. It works beside the repair, which may know a
# copy that lacks the macro.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
nvcc=("$NVCC")
use_machine "$@"
ln -s "$CUCONST_SOURCE" cuconst

cat >main.cu <<'SOURCE'
#include <cstdio>
#include "programs/steps.cuh"
extern "C" int read_steps();
extern "C" int without_macro();
int main() {
  const int value = 7;
  cudaMemcpyToSymbol(steps, &value, sizeof value);
  std::printf("%d %d", read_steps(), without_macro());
}
SOURCE
printf '#include "reader.cuh"\nstatic __constant__ int steps;\nDEFINE_READER(without_macro, steps)\n' >plain.cu
"${nvcc[@]}" -I cuconst/include -c plain.cu "$here/programs/part.cu" main.cu
"${nvcc[@]}" -I cuconst/include main.o part.o plain.o cuconst/cuconst.cpp -optf cuconst/link.flags
expect_output "7 0" ./a.out

if [[ -x $CUCONST ]]; then
  read -ra repair < <("$CUCONST" link-flags --share steps)
  for engine in cuconst.o ""; do
    "${nvcc[@]}" main.o part.o plain.o $engine "${repair[@]}"
    expect_output "7 7" ./a.out
  done
fi

# The README's snippet, as a header of two files.
# shellcheck disable=SC2016
sed -n '/^```diff/,/^```/s/^[ +]//p' cuconst/README.md >world.cuh
expect_text world.cuh CUCONST_SHARE
printf '#include "reader.cuh"\n#include "world.cuh"\nDEFINE_READER(far, gravity)\n' >far.cu
cat >near.cu <<'SOURCE'
#include "world.cuh"
extern "C" int far();
int main() {
  const float one = 1;
  return cudaMemcpyToSymbol(gravity, &one, sizeof one) != cudaSuccess || far() != 0x3F800000;
}
SOURCE
for rdc in false true; do
  "${nvcc[@]}" -rdc=$rdc -I cuconst/include near.cu far.cu "${one_file[@]}"
  expect_output "" ./a.out
done

for flag in -std=c++14 -fno-exceptions; do
  expect_status 1 "$CXX" "$flag" -I cuconst/include -E cuconst/cuconst.cpp
  expect_text err "compile this one file"
done

# Two versions of the file in one process must not mix their code.
nm -C --defined-only --extern-only cuconst.o >symbols
expect_text symbols cuconst_lib::
readelf -sWC cuconst.o | grep -E 'cuconst_lib::|cuconst::names' | grep -E '(GLOBAL|WEAK|UNIQUE) +DEFAULT' >visible || true
expect_no_text visible cuconst
