#!/bin/bash
# case.sh NAME gpu|trace|wrapped: a program of tests/cases gets the verdict of its verdict.txt, and prints what it does
# alone. It runs on the GPU, or plays the trace that was recorded on one. `wrapped` plays it through
# cuconst's wrappers, which must change nothing.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
[[ $2 != gpu ]] || need_gpu
need_observer
need_nvcc
case $2 in
  gpu) use_case "$1" . ;;
  trace) use_traced_case "$1" . ;;
  wrapped) use_library && use_traced_case "$1" . "-L$work/lib -lcuconst_static -optf $work/link.flags" ;;
esac
case=$CUCONST_SOURCE/tests/cases/$1
read -r kind names <"$case/verdict.txt"

status=0
./app >alone || status=$?
((status <= 1)) || fail "the program ended with status $status"
if [[ $kind == clean ]]; then
  diff "$case/expected.txt" alone || fail "a clean program prints something else"
elif cmp -s "$case/expected.txt" alone; then
  fail "a faulty program prints what its author meant"
fi

expect_status "$status" "$CUCONST" run -- ./app
cmp alone out
says=$case/says.txt
[[ -f $says ]] || says=/dev/null
while read -r line; do expect_text err "$line"; done <"$says"
[[ $(grep -c '\[refused\]$' err) == $(grep -c '\[refused\]$' "$says") ]] || fail "other calls were refused: $(cat err)"
if ((status != 0)); then
  # CUDA refused an upload, and the program stopped before any kernel ran.
  expect_text err "not judged: the program started CUDA, but launched no kernel"
  expect_no_text err "reads a copy"
elif [[ $kind == split && $1 != split-readback-* || $kind == stale ]]; then
  expected=()
  for name in $names; do expected+=("$kind:$name"); done
  expect_findings "${expected[@]}"
  [[ $kind != split ]] || expect_text err " and 0 warnings"
  # Each finding has the line of its write.
  (($(grep -cE '^>>> written in .*:[0-9]+' err) == $(grep -c "reads a copy" err))) || fail "a line is missing: $(cat err)"
elif [[ $1 == misuse-device-reset ]]; then
  expect_findings reset:hash_salt
elif [[ -s $says ]]; then
  expect_findings
else
  # No kernel reads an outdated copy: in the read-back cases the host does, and a misuse has only one copy.
  expect_no_findings
fi
