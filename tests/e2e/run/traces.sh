#!/bin/bash
# The traces can be trusted: recording a played trace gives it back, a verdict comes from the trace's bytes, and a
# program that strays from its trace is stopped.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_nvcc

use_traced_case stale-second-update .
grep -v '^#' "$CUCONST_TRACE" >recorded
export CUCONST_TRACE=$work/edited

# The player reads the whole trace before the recorder starts to write over it.
cp recorded edited
CUDA_INJECTION64_PATH=$CUCONST_BUILD/trace/librecorder.so expect_status 0 ./app
diff recorded edited || fail "the recorder and the player disagree"

expect_status 0 "$CUCONST" run -- ./app
expect_findings stale:domain
first=$(grep -m 1 cuMemcpyHtoD recorded | grep -o '\[.*\]')
sed "/cuMemcpyHtoD/s/\[.*\]/$first/" recorded >edited
expect_status 0 "$CUCONST" run -- ./app
expect_no_findings

ulimit -c 0
strays() {
  sed "$1" recorded >edited
  expect_status 134 ./app
  expect_text err "$2"
}
strays 's/^cudaDeviceSynchronize/cudaDeviceReset/' "the program calls cudaDeviceSynchronize"
strays '/^cudaMalloc/s/ 4 =/ 8 =/' "the program passes 4, not 8"
strays 's/app:binning.cu/app:gone.cu/' "the program has no module app:gone.cu"
strays "\$a cudaDeviceReset_v3020 = 0" "the program has ended"
