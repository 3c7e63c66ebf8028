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

# The repair's copies join the variable that a plug-in shares with the macro.
printf '%s\n' '#include <cuconst/declare.hpp>' 'CUCONST(float, gravity);' \
  'void set_gravity(float value) { cudaMemcpyToSymbol(gravity, &value, sizeof value); }' >plugin.cu
cuda "${flags[@]}" -Iinclude -shared -Xcompiler -fPIC plugin.cu "${shared_library[@]}" -o plugin.so
check_json repaired plugin.so
expect_json '.findings == []'
expect_status 0 "$CUCONST" list --format json repaired plugin.so
expect_json '.variables[] | select(.name == "gravity") | [.copies[].joined_group] == [1, 1, 1, 1]'
