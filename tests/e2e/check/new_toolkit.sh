#!/usr/bin/env bash
# The forms of device code that are new since CUDA 13.3. scripts/toolkits runs this with the newest nvcc.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
"$NVCC" --help >options
grep -q -- --concat options || skip_uninstallable "this nvcc has no --concat"
[[ -x $(dirname "$NVCC")/tileiras ]] || skip_uninstallable "this nvcc has no tileiras"

for compression in speed size; do
  NVCCARCH="-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90" LINKFLAGS='' \
    NVCCFLAGS="-g --concat --compress-mode $compression" "$CUCONST_SOURCE/tests/cases/build" split-many-modules .
  check_json app
  expect_findings "split error drag" "split error gravity"
  expect_json '.unjudged == [] and .summary.partly_judged.unknown_code == null'
  expect_status 0 "$CUCONST" list app
  expect_text out "fall.cu: 8 bytes (0%); sm_80 and sm_90"
done

cat >world.cuh <<'CODE'
static __tile__ float gain;
static __tile__ float fine_own, fine_result;
static __constant__ float drag;
CODE
cat >main.cu <<'CODE'
#include "world.cuh"
float launch(float* out, float value);
int main(int count, char**) {
  const float value = count;
  cudaMemcpyToSymbol(gain, &value, 4), cudaMemcpyToSymbol(drag, &value, 4);
  return launch(nullptr, value);
}
CODE
cat >far.cu <<'CODE'
#include "world.cuh"
__tile_global__ void tiled(float* out) { fine_result = *out * gain + fine_own; }
__global__ void threaded(float* out) { *out = drag; }
float launch(float* out, float value) {
  cudaMemcpyToSymbol(fine_own, &value, 4);
  tiled<<<1, 1>>>(out), threaded<<<1, 1>>>(out);
  return cudaMemcpyFromSymbol(&value, fine_result, 4), value;
}
CODE
tiles() { "$NVCC" -std=c++20 --enable-tile -g main.cu far.cu "$@" -o app; }
for flags in -O0 -O2 -rdc=true -lineinfo; do
  tiles -arch=sm_90 $flags
  check_json app
  expect_same_in_full app
  expect_findings "split error drag" "split error gain"
  expect_json '.unjudged == [] and .summary.partly_judged.unknown_code == null'
done

tiles -gencode arch=compute_90,code=compute_90
check_json app
expect_findings "split error drag"
expect_json '.unjudged[0] | contains("is only Tile IR")'

tiles -arch=sm_90
expect_status 0 "$CUCONST" fix --apply app
expect_text world.cuh "CUCONST_SHARE(gain);"
ln -s "$CUCONST_SOURCE/include" .
"$NVCC" -std=c++20 --enable-tile -arch=sm_90 -g -Iinclude -c main.cu far.cu
check_json main.o far.o
expect_json '.findings == [] and .unjudged == []'
