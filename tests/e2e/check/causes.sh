#!/usr/bin/env bash
# Builds the program in causes/. Each fault must be named for what it is, and get a cure that is safe for it.
#
# usage: causes.sh [NVCC_FLAGS [LINK_FLAGS]]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
read -ra flags <<<"${1:-}"
read -ra link <<<"${2:-}"
need_support "${flags[@]}"
source=$CUCONST_SOURCE/tests/e2e/check/causes
cuda -std=c++17 -g "${flags[@]}" -c "$source"/{main,other}.cu
cuda "${flags[@]}" "${link[@]}" main.o other.o -o app

# finds VARIABLE 'RULE SEVERITY' TEXT_IN_FIX relink|no-relink
finds() {
  jq -r --arg name "$1" '.findings[] | select(.variable == $name) | "\(.rule) \(.severity): \(.fix)"' out >found
  [[ $(<found) == "$2: "*"$3"* && $(wc -l <found) == 1 ]] || fail "$1 is not '$2' with '$3': $(cat found)"
  if [[ $4 == relink ]]; then expect_text found "--share"; else expect_no_text found "--share"; fi
  echo "$1" >>expected
}

for files in app "main.o other.o"; do
  # shellcheck disable=SC2086
  check_json $files
  # shellcheck disable=SC2086
  expect_same_in_full $files
  finds in_lambda "split error" "add CUCONST_SHARE(in_lambda); after its declaration" relink
  finds freed "split error" "add CUCONST_SHARE(freed);" relink
  for name in by_address by_cached_address by_returned_address; do
    finds $name "split error" "add CUCONST_SHARE($name);" relink
  done
  finds by_wrapper "split error" "add CUCONST_SHARE(by_wrapper);" relink
  finds counter "split error" "add CUCONST_SHARE(counter);" relink
  finds read_back_twice "split warning" "add CUCONST_SHARE(read_back_twice);" relink
  finds "(anonymous namespace)::anonymous" "split error" "move it out of the anonymous namespace" relink
  finds has_namesake "split error" "declare it once, in a header" no-relink
  finds rules "split error" "a device function's address means nothing in another file" no-relink
  if [[ ${flags[*]} == *-G* ]]; then
    expect_json '.summary.partly_judged == {"lent_address": 1} and (.notes[0] | contains("level()::value"))'
  else
    finds "level()::value" "split error" "-rdc=true" no-relink
    expect_json '.notes == []'
  fi
  for name in assigned assigned_element assigned_elsewhere copied_into scanned streamed read_from_file copied_text; do
    finds $name "placeholder error" "write it with cudaMemcpyToSymbol($name, ...)" no-relink
  done
  finds assigned_after_upload "placeholder warning" "write it with" no-relink
  finds allocated "placeholder error" "allocate into a host variable" no-relink
  # An optimiser can inline the whole launch, and then the address goes out of sight.
  if [[ ${flags[*]} != *-O* || -n $(variables '.variable == "launched_with"') ]]; then
    finds launched_with "placeholder warning" "cudaGetSymbolAddress" no-relink
  fi
  finds read_directly "placeholder warning" "cudaMemcpyFromSymbol" no-relink
  finds read_in_callback "placeholder warning" "cudaMemcpyFromSymbol" no-relink
  finds compared "placeholder warning" "cudaMemcpyFromSymbol" no-relink
  [[ $(variables true) == "$(LC_ALL=C sort -u expected)" ]] || fail "$files has: $(variables true)"
  expect_json 'all(.findings[]; .one_line_cures == (.fix | startswith("add CUCONST_SHARE")))'
  expect_json '.unjudged == []'
  line=$(grep -n "the lambda's line" "$source/main.cu" | cut -d: -f1)
  expect_json ".findings[] | select(.variable == \"in_lambda\") | .writers[0].location.line == $line"
done

# Without debug information the same faults show, and no function pointer is offered the relink.
strip --strip-debug app
check_json app
[[ ${flags[*]} == *-O* ]] || finds read_back_twice "split warning" "add CUCONST_SHARE(read_back_twice);" relink
strip app
check_json app
finds freed "split error" "add CUCONST_SHARE(freed);" relink
finds allocated "placeholder error" "allocate into a host variable" no-relink
finds assigned_elsewhere "placeholder warning" "write it with" no-relink
finds read_directly "placeholder warning" "cudaMemcpyFromSymbol" no-relink
finds rules "split error" "a device function's address" no-relink
[[ -z $(variables true | LC_ALL=C comm -23 - <(LC_ALL=C sort -u expected)) ]] || fail "there are other findings: $(cat out)"
