#!/bin/bash
# every_call.sh [NVCC FLAGS...]: each of CUDA's calls that can write a variable reaches every copy. The fake has only a
# few of them.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine gpu "$@" -Wno-deprecated-declarations

"${nvcc[@]}" "$here"/every_call/{main,streams,graphs}.cu -o app "${libraries[@]}" -lcuda
expect_status 0 ./app
[[ ! -s out && $(cat err) == "cuconst: cannot write 8 bytes at offset 28 of 'table' (table.cuh:9), which has 32" ]] ||
  fail "only the write past the end should be told of:"$'\n'"$(cat out err)"
