#!/bin/bash
# A program that holds CUPTI itself keeps it, and is not called clean.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

toolkit=$(dirname "$NVCC")/..
folders=$toolkit/lib64:$toolkit/lib:$toolkit/extras/CUPTI/lib64
LIBRARY_PATH=$folders "$NVCC" -I"$toolkit/extras/CUPTI/include" "$CUCONST_SOURCE/tests/e2e/run/rival.cu" -o app \
  -lcupti -Xlinker -rpath="$folders"
expect_status 0 timeout 30 "$CUCONST" run -- ./app
expect_text out "subscribed: 0"
expect_text err "another profiler or debugger holds CUPTI"
expect_text err "no verdict"
