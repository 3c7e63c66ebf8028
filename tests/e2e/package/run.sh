#!/bin/bash
# run.sh RECORD: runs the examples that build.sh made, and removes them.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_gpu
[[ -f $1 ]] || skip "they were not built"
built=$(cat "$1")
trap 'rm -rf "$work" "$built"' EXIT

for program in manager pass_target matrix aligned_struct by_name; do
  expect_status 0 "$built/bin/$program"
  expect_text out ": right"
done
