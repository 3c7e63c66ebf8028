#!/usr/bin/env bash
# What one line cannot cure is left alone, even when --share names it, and the user is told what to do and where.
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"

# expect_advice VARIABLE TEXT: the paragraph about the variable has the text.
expect_advice() {
  awk -v RS= -v name="'$1'" 'index($0, name) && /^variables.cuh:[0-9]+: .*\nby hand: /' err >"$work/advice"
  expect_text "$work/advice" "$2"
}

enter_project "$CUCONST_SOURCE"/tests/e2e/fix/by_hand/*
mkdir bin
cuda -g main.cu reader.cu -o bin/app
for options in "" "--share=*"; do
  expect_status 1 "$CUCONST" fix ${options:+"$options"} bin/app
  [[ $(grep '^+CUCONST' out) == "+CUCONST_SHARE(curable);" ]] || fail "it shares more or less:"$'\n'"$(cat out err)"
  expect_advice lent "if a kernel writes through its address"
  expect_advice lent "through its address in main.cu:"
  expect_advice counter "cuconst::reduce"
  expect_advice callback "a device function's address means nothing in another file"
  expect_advice "(anonymous namespace)::anonymous" "move it out of the anonymous namespace"
  expect_advice without_rdc "a macro makes it extern"
  expect_advice made_value "a macro makes its declaration"
  expect_advice of_local_type "move its type out of the anonymous namespace"
  expect_advice "of_later_type<later_type>" "after the template and those arguments"
done

expect_status 0 "$CUCONST" fix --ignore '*' bin/app
expect_text err "nothing to change"
expect_status 2 "$CUCONST" fix --apply --share curabel bin/app
expect_text err "no variable 'curabel'; did you mean 'curable'?"
expect_status 2 "$CUCONST" fix --apply main.cu
strip -g bin/app
expect_status 1 "$CUCONST" fix --apply bin/app
[[ $(grep -c "not shared, because the program has no debug information" err) == 1 ]] || fail "-g is not asked for once: $(cat err)"
expect_text err "'curable'"
expect_unchanged
