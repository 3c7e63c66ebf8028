#!/usr/bin/env bash
# Builds the program in shared/, whose variables are named for their verdicts, and checks it with the library, with
# the engine inside, stripped, and as objects.
#
# usage: shared.sh [NVCC_FLAGS [LINK_FLAGS]]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
read -ra flags <<<"${1:-}"
read -ra link <<<"${2:-}"
need_support "${flags[@]}"
source=$CUCONST_SOURCE/tests/e2e/check/shared

ln -s "$CUCONST_LIB_DIR" lib  # nvcc breaks linker arguments at spaces
cuda -std=c++17 -g "${flags[@]}" -I"$CUCONST_SOURCE/include" -c "$source"/{writer.cu,reader.cu,host.cpp}
objects=(writer.o reader.o host.o)
cuda "${flags[@]}" "${link[@]}" "${objects[@]}" -Llib -lcuconst -lcuconst_stub -Xlinker -rpath,"$work/lib" -o linked
cuda "${flags[@]}" "${link[@]}" "${objects[@]}" -Llib -lcuconst_static -lcuconst_stub -o inside
strip -o stripped inside

grep -oE '\b(split|bypass|kernel_write|placeholder|function_pointer)_\w+' "$source/variables.cuh" |
  sed -E 's/^(split|bypass|kernel_write|placeholder|function_pointer).*/\1 &/; s/^(kernel|function)_/\1-/' >wanted
# Under -rdc all the files' functions are in one module.
[[ ${flags[*]} != *-rdc* ]] || sed -i /function_pointer/d wanted

for files in linked inside "${objects[*]}" stripped; do
  # Without names, cuconst::reduce looks like any other call of the library. That leaves fine_passed_on in doubt, and
  # this one, whose file hands it to a function that may be the library's.
  gaps='{}'
  if [[ $files == stripped ]]; then
    sed -i /kernel_write_in_host_file/d wanted
    gaps='{unseen_reduce: 2}'
  fi
  # shellcheck disable=SC2086
  check_json $files
  # shellcheck disable=SC2086
  expect_same_in_full $files
  jq -r '.findings[] | "\(.rule) \(.variable)"' out | diff <(sort wanted) <(sort -) || fail "in $files, these differ"
  expect_json '.unjudged == [] and .summary.written_by_hand == 2'
  # A write by a bare name, as of fine_by_name, leaves no trace.
  expect_json ".summary.partly_judged == $gaps + {no_write_seen: 1}"
  [[ $files == stripped ]] || expect_json 'all(.findings[]; .severity == "error" or (.variable | test("^placeholder|^function|write_in_host")))'
done

expect_status 1 "$CUCONST" check linked
expect_text out "'bypass_address' is shared, but a write bypasses the library and reaches one copy of 2 [bypass]"
expect_text out "and these are taken for two variables"
expect_text out "fix: read it with cuconst::reduce(kernel_write_counter, ...)"
expect_text out ">>> this happens in host.cpp:1"
expect_text out "warning: host code reads 'placeholder_in_host_file' directly"
# No writer is placed in one of the library's headers.
check_json linked
expect_json 'all(.findings[].writers[] | select(.kernel == null); .location.file | test("/(writer.cu|host.cpp)$"))'

expect_status 0 "$CUCONST" list linked
expect_text out "outer::fine_nested: 2 copies"
expect_text out "  host.cpp: no copy, shared at"
