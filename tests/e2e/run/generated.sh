#!/bin/bash
# generated.sh [NVCC OPTION...]: of the seeded programs in generated/, exactly the faulty ones have a race.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

"$NVCC" -std=c++17 -arch=native "$@" "$CUCONST_SOURCE/tests/e2e/run/generated/main.cu" -o app
expect_status 0 "$CUCONST" run -- ./app
mapfile -t expected < <(grep '^race:' out)
((${#expected[@]} == 100)) || fail "not half of the programs are faulty"
expect_findings "${expected[@]}"
grep -qx "0 wrong reads in the right programs" out || fail "$(tail -n 1 out)"
