#!/bin/bash
# A fault among the calls that the observer puts off is reported with its lines, or else the report says that they were not judged.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

source=$CUCONST_SOURCE/tests/e2e/run/late.cu
at() { marked "$source" "$1"; }
"$NVCC" -std=c++17 -arch=native -g "$source" -o app
for ending in exit wait; do
  "$CUCONST" run -- ./app $ending 2>err || [[ $ending == wait ]]
  expect_findings race:race_late
  expect_text err "launched at $(at launch)"
  expect_text err "after $(at write)"
  expect_text err "3001 launches"
done
"$CUCONST" run -- ./app abort 2>err || true
grep -qE "reads 'race_late'|not judged: the last launches" err || fail "$(cat err)"
