#!/usr/bin/env bash
# Builds the program in shared/, whose variables are named for their verdicts, and checks it with the shared library,
# with the engine inside, each of them stripped, and as objects.
#
# usage: shared.sh archive|one-file [NVCC_FLAGS [LINK_FLAGS]]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
read -ra flags <<<"${2:-}"
read -ra link <<<"${3:-}"
need_support "${flags[@]}"
source=$CUCONST_SOURCE/tests/e2e/check/shared
use_library

cuda -std=c++17 -g "${flags[@]}" -Iinclude -c "$source"/{writer.cu,reader.cu,host.cpp}
objects=(writer.o reader.o host.o)
helper=(-shared --no-device-link -Xcompiler -fPIC "$source/helper.cpp" -o libhelper.so)
cuda -O2 -Xlinker -s "${helper[@]}"
link+=(-L. -lhelper -Xlinker "-rpath=$work")
engine=("${static_library[@]}")
[[ $1 == archive ]] || engine=(-std=c++17 -g -Iinclude "$CUCONST_SOURCE/cuconst.cpp" -optf link.flags)
cuda "${flags[@]}" "${objects[@]}" "${link[@]}" "${shared_library[@]}" -o linked
cuda "${flags[@]}" "${objects[@]}" "${link[@]}" "${engine[@]}" -o inside
strip -o linked-stripped linked
strip -o inside-stripped inside

grep -oE '\b(split|bypass|ambiguous|kernel_write|placeholder|function_pointer)_\w+' "$source/variables.cuh" |
  sed -E 's/^(split|bypass|ambiguous|kernel_write|placeholder|function_pointer).*/\1 &/; s/^(kernel|function)_/\1-/' >wanted
# Under -rdc all the files' functions are in one module.
[[ ${flags[*]} != *-rdc* ]] || sed -i /function_pointer/d wanted

expect_wanted() {
  check_json "$@"
  expect_same_in_full "$@"
  jq -r '.findings[] | "\(.rule) \(.variable)"' out | diff <(sort wanted) <(sort -) || fail "in $*, these differ"
}

for files in linked inside "${objects[*]} libhelper.so" linked-stripped inside-stripped; do
  # shellcheck disable=SC2086
  expect_wanted $files
  expect_json '.unjudged == [] and .summary.written_by_hand == 1'
  # A write by a bare name, as of fine_by_name, leaves no trace. And the helper might find the address that is kept.
  expect_json '.summary.partly_judged | del(.unseen_reduce) == {no_write_seen: 1, lent_address: 1}'
  # Without names, cuconst::reduce can look like any other call of the library, which leaves fine_passed_on in doubt.
  expect_json ".summary.partly_judged.unseen_reduce <= $([[ $files == *stripped ]] && echo 1 || echo null)"
  [[ $files == *stripped ]] || expect_json 'all(.findings[]; (.severity == "warning") == (.variable | test("^placeholder|^kernel_write_counter")))'
done

expect_status 1 "$CUCONST" check linked
expect_text out "'bypass_address' is shared, but libhelper.so writes it and is not linked with cuconst"
expect_text out "fix: link libhelper.so with -I cuconst/include cuconst/cuconst.cpp -optf cuconst/link.flags"
expect_text out "'bypass_no_macro' is shared, but writer.cu lacks the macro"
grep -qE "'ambiguous_macro_in_each' is shared at .*writer.cu:[0-9]+ and at .*reader.cu:[0-9]+, " out || fail "a place is missing: $(cat out)"
expect_text out "fix: read it with cuconst::reduce(kernel_write_counter, ...)"
expect_text out ">>> this happens in host.cpp:1"
expect_text out "warning: host code reads 'placeholder_in_host_file' directly"
# No writer is placed in one of the library's headers.
check_json linked
expect_json 'all(.findings[].writers[] | select(.kernel == null); .location.file | test("/(writer.cu|host.cpp)$"))'

expect_status 0 "$CUCONST" list linked
expect_text out "outer::fine_nested: 2 copies"
expect_text out "  host.cpp: no copy, shared at"

# The advice is the cure.
cuda "${helper[@]}" "${shared_library[@]}"
sed -i '/bypass_no_macro/!{/^bypass/d}' wanted
expect_wanted linked
expect_json '.summary.partly_judged == {no_write_seen: 1}'
