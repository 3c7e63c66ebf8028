#!/usr/bin/env bash
# The quick form of case.sh, which compiles nothing of its own: the diff for a case shares the variables that its verdict
# names and no others, and `patch` takes it.
#
# usage: preview.sh CASE
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
sources=$CUCONST_SOURCE/tests/cases/$1
read -r kind names <"$sources/verdict.txt"
use_case "$1" built
shopt -s nullglob

# `fix` edits only under the working folder.
expect_status 0 env -C "$sources" "$CUCONST" fix "$work/built/app" "$work"/built/*.so
if [[ $kind == clean ]]; then
  [[ ! -s out ]] || fail "it would edit a right program: $(cat out)"
  exit
fi
# The macro stands in the variable's own namespace.
shared=$(sed -n 's/^+.*CUCONST_SHARE(\(.*\));.*/\1/p' out | tr -d ' ' | sort)
[[ $shared == $(tr ' ' '\n' <<<"$names" | sed 's/^[A-Za-z_:]*:://' | sort) ]] || fail "the diff is not for $names: $(cat out err)"
cp -r "$sources" copy
patch --directory copy --strip 1 --quiet <out || fail "patch refused: $(cat out)"
