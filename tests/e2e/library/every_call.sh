#!/bin/bash
# every_call.sh [NVCC FLAGS...]: each of CUDA's calls that can write a variable reaches every copy. The fake has only a
# few of them.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine gpu "$@" -Wno-deprecated-declarations

"${nvcc[@]}" "$here"/every_call/{main,streams,graphs}.cu -o app "${libraries[@]}" -lcuda
expect_output "" ./app
