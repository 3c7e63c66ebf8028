#!/bin/bash
# What a plug-in wrote counts while it is loaded, and no longer.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

case=$CUCONST_SOURCE/tests/cases/split-plugin-dlopen
build() { "$NVCC" -arch=sm_90 -Xcompiler -fPIC -I "$case" "$@"; }
for runtime in static shared; do
  build -cudart $runtime "$CUCONST_SOURCE/tests/e2e/run/reload.cu" -o app -ldl &
  build -cudart $runtime -shared "$CUCONST_SOURCE/tests/e2e/run/reload.cu" -o writer.so &
  build -cudart $runtime -shared "$case/plugin.cu" -o reader.so
  wait
  expect_status 0 "$CUCONST" run -- ./app ./writer.so ./reader.so ./writer.so ./reader.so
  expect_text out "0 0 0 0"
  expect_no_findings
  expect_status 0 "$CUCONST" run -- ./app ./reader.so +./writer.so ./reader.so
  expect_findings split:job_id
done
