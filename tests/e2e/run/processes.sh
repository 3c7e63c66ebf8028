#!/bin/bash
# Child processes and Python are watched, and the options act on real findings.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

use_case stale-second-update stale-second-update ""
use_case split-plugin-dlopen split-plugin-dlopen ""
stale=./stale-second-update/app

expect_status 3 "$CUCONST" run -- sh -c "$stale & (cd split-plugin-dlopen && ./app) & $stale; wait; exit 3"
expect_findings stale:domain split:job_id
expect_text err "0 errors and 2 warnings"
expect_text err "in 3 processes"

expect_status 9 "$CUCONST" run --error-exitcode 9 --format json --output report.json -- $stale
[[ ! -s err ]] || fail "the report went to standard error too"
expect_text report.json '"variable": "domain"'
expect_text report.json '"kernel": "cell_kernel"'
expect_status 0 "$CUCONST" run --error-exitcode 9 --ignore 'dom*' -- $stale
expect_text err "1 finding ignored"

command -v python3 >/dev/null || skip "no python3"
"$NVCC" -shared -Xcompiler -fPIC -Xlinker -Bsymbolic "$CUCONST_SOURCE"/tests/cases/stale-second-update/*.cu -o stale.so
expect_status 0 "$CUCONST" run -- python3 -c 'import ctypes; ctypes.CDLL("./stale.so").main()'
expect_findings stale:domain
