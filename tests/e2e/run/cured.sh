#!/bin/bash
# Programs that use the library or the repair have no finding, although every copy is written on its own.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

use_library
examples=(manager pass_target matrix aligned_struct by_name)
for example in "${examples[@]}"; do
  mapfile -t sources < <(find "$CUCONST_SOURCE/examples/$example" -name '*.cu' -o -name '*.cpp')
  "$NVCC" -std=c++17 -arch=native -I "$CUCONST_SOURCE/include" "${sources[@]}" -o "$example" \
    -L lib -lcuconst_stub -lcuconst -optf link.flags -Xlinker "-rpath=$work/lib" &
done
cases=(stale-second-update stale-partial-update split-many-modules split-plugin-dlopen split-device-table)
for case in "${cases[@]}"; do
  read -r _ names <"$CUCONST_SOURCE/tests/cases/$case/verdict.txt"
  relink_case "$case" "$case" "$("$CUCONST" link-flags --share "${names// /,}")" &
done
wait

for program in "${examples[@]}" "${cases[@]/%//app}"; do
  expect_status 0 "$CUCONST" run -- "./$program"
  expect_no_findings
  expect_no_text err " 0 writes"
done
