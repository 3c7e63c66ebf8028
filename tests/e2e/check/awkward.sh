#!/usr/bin/env bash
# Builds the program in awkward/ with the given options, and checks it as a program, stripped, and as objects.
#
# usage: awkward.sh EVIDENCE [COMPILE_FLAGS [LINK_FLAGS]]
#   debug         every split but that of bad_reset is an error
#   plain         every split is reported
#   machine-code  there is no PTX: every split of a constant is reported
# In each build nothing else may be an error, and only machine code may give other warnings.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
evidence=$1
read -ra compile <<<"${2:-}"
read -ra link <<<"${3:-}"
[[ ${compile[*]} == *-gencode* ]] || compile+=(-arch=sm_90)
need_support "${compile[@]}" "${link[@]}"

for file in writer reader wrappers; do
  "$NVCC" -std=c++17 -w "${compile[@]}" -c "$CUCONST_SOURCE/tests/e2e/check/awkward/$file.cu"
done
"$NVCC" -w "${compile[@]}" writer.o reader.o wrappers.o "${link[@]}" -o app
strip -o stripped app

LC_ALL=C sort >splits <<'NAMES'
(anonymous namespace)::bad_anonymous
bad_addressed
bad_async
bad_built
bad_built_array
bad_counter
bad_deep
bad_default
bad_destroyed_array
bad_device
bad_graph
bad_holder
bad_holder_array
bad_in_local_table
bad_in_table
bad_member
bad_plain
bad_reset
bad_result
bad_static_setter
bad_template<int, 2>
bad_wrapped
outer::v1::bad_nested
NAMES

for files in app stripped "writer.o reader.o wrappers.o"; do
  [[ $files != *.o || ${compile[*]} != *-flto* ]] || continue
  # shellcheck disable=SC2086
  check_json $files
  # shellcheck disable=SC2086
  expect_same_in_full $files
  wanted='.rule == "split"'
  [[ $evidence != debug || $files == stripped ]] || wanted+=' and (.severity == "error" or .variable == "bad_reset")'
  if [[ $evidence == machine-code ]]; then
    missed=$(variables "$wanted" | LC_ALL=C comm -13 - splits | grep -v 'bad_device$' || true)
    wrong=$(variables '.severity == "error"' | grep -v bad_ || true)
    expect_json 'any(.notes[]; contains("without PTX"))'
  else
    missed=$(variables "$wanted" | LC_ALL=C comm -13 - splits)
    wrong=$(variables '.rule != "unbacked"' | grep -v bad_ || true)
  fi
  [[ -z $missed ]] || fail "in $files, missed: $missed"
  [[ -z $wrong ]] || fail "in $files, wrongly reported: $wrong"
  expect_json '.unjudged == []'
done
