#!/bin/bash
# injection.sh FAKE_DRIVER FAKE_CUPTI_FOLDER: each way in which watching can fail has its own message.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
driver=$1
export LD_LIBRARY_PATH=$2${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

no_verdict_because() {
  expect_status 0 "$CUCONST" run -- "$driver" "${@:2}"
  expect_text err "$1"
  expect_text err "cuconst: no verdict"
}
no_verdict_because "fake_driver was not watched: CUPTI (libcupti.so) was not found"
FAKE_CUPTI_RESULT=39 no_verdict_because "another profiler or debugger holds CUPTI"
FAKE_CUPTI_RESULT=15 no_verdict_because "put a CUPTI that suits this driver in LD_LIBRARY_PATH"
FAKE_CUPTI_RESULT=0 no_verdict_because "launched no kernel" 1
FAKE_CUPTI_RESULT=0 no_verdict_because "all the kernels that were launched come from" 1 0

# The signal often comes while the observer holds a lock.
for _ in {1..25}; do
  FAKE_CUPTI_RESULT=0 FAKE_EXIT_BY_SIGNAL=1 expect_status 0 timeout 20 "$CUCONST" run -- "$driver" 0
done
