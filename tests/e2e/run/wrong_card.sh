#!/bin/bash
# wrong_card.sh gpu|trace: an upload to a file that has no code for the card names both architectures.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
[[ $1 == trace ]] || need_gpu
need_observer
need_nvcc

if [[ $1 == gpu ]]; then
  card=sm_$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sed -n '1s/\.//p')
  [[ $card != sm_75 ]] || skip_uninstallable "this card runs the oldest code that nvcc builds"
  "$NVCC" -g -gencode arch=compute_75,code=sm_75 "$CUCONST_SOURCE"/tests/cases/stale-second-update/*.cu -o app
  wanted="main.cu has code for sm_75 only, on an $card card"
else
  # The program stops at its first call, to which this gives the result that it has on such a card.
  use_traced_case stale-second-update .
  sed -n '2s/= 0$/= 209/p' "$CUCONST_TRACE" >trace
  export CUCONST_TRACE=$work/trace LD_LIBRARY_PATH=$work
  "$CXX" -shared -fPIC -x c -o libcuda.so.1 - <<'CODE'
int cuInit(unsigned flags) { return 0; }
int cuDeviceGet(int* device, int ordinal) { return (*device = ordinal) < 2 ? 0 : 101; }
int cuDeviceGetAttribute(int* value, int attribute, int device) { return *value = attribute == 75 ? 8 : 6, 0; }
CODE
  card=sm_86
  wanted="main.cu has code for sm_90 and compute_90 only, on an $card card"
fi

expect_status 1 "$CUCONST" run --output - -- ./app
expect_text out "main.cu:6: error: CUDA refused cudaMemcpyToSymbolAsync for 'domain': $wanted [refused]"
expect_text out "fix: build for this card, as with -arch=$card"
