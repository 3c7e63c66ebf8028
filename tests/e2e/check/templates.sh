#!/usr/bin/env bash
# Thrust, CUB and kernel templates with shared memory are never called damaged, and do not hide a split beside them.
# The first three arguments are those of awkward.sh. The last leaves out Thrust and CUB, which are slow to compile.
#
# usage: templates.sh EVIDENCE COMPILE_FLAGS LINK_FLAGS [shared-memory]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
read -ra compile <<<"$2"
read -ra link <<<"$3"
[[ ${compile[*]} == *-gencode* ]] || compile+=(-arch=sm_90)
[[ -z ${4:-} ]] || compile+=(-DONLY_SHARED_MEMORY)
need_support "${compile[@]}" "${link[@]}"
"$NVCC" -std=c++17 -w "${compile[@]}" -c "$CUCONST_SOURCE"/tests/e2e/check/templates/{library,main}.cu
"$NVCC" -w "${compile[@]}" library.o main.o "${link[@]}" -o app
strip -o stripped app

for files in app stripped "library.o main.o"; do
  # shellcheck disable=SC2086
  check_json $files
  expect_json '.unjudged == [] and .summary.partly_judged.unknown_code == null'
  expect_json '[.findings[] | [.rule, .variable]] == [["split", "gain"]]'
  [[ $1 != debug || $files == stripped ]] || expect_json '.summary.errors == 1'
  # A list reads every module in full.
  # shellcheck disable=SC2086
  expect_status 0 "$CUCONST" list $files
done
