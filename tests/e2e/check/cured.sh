#!/usr/bin/env bash
# A program that uses the library has no finding, and a relink with the repair clears just the names that it shares.
#
# usage: cured.sh [NVCC_FLAGS]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
read -ra flags <<<"${1:--g}"

use_library
cp -r "$CUCONST_SOURCE/examples/manager" .
sed -i 's/^__constant__/static &/' manager/world.cuh  # as -rdc needs
cuda -std=c++17 "${flags[@]}" -Iinclude manager/*.cu "${shared_library[@]}" -o declared
strip -o declared-stripped declared
for program in declared declared-stripped; do
  check_json "$program"
  expect_json '.findings == [] and .notes == [] and .summary.variables > 0'
done

# This case's header would not link with -rdc.
flags=("${flags[@]/-rdc=true/-rdc=false}")
cuda "${flags[@]}" -c "$CUCONST_SOURCE"/tests/cases/split-many-modules/*.cu
relink() {
  # shellcheck disable=SC2046
  cuda "${flags[@]}" fall.o glide.o main.o -o repaired $("$CUCONST" link-flags --share "$1")
  strip -o repaired-stripped repaired
  for program in repaired repaired-stripped; do
    check_json "$program"
    [[ $(variables true) == "$2" ]] || fail "$program, sharing $1, has:"$'\n'"$(cat out)"
  done
}
relink gravity drag
relink gravity,drag ""
relink '*' ""
