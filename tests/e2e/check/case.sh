#!/usr/bin/env bash
# Builds one folder of tests/cases and compares the checker's answer with its verdict.txt, for the program as it
# was built and for a stripped copy. A clean case may get no finding at all, not even a warning.
#
# usage: case.sh NAME [NVCC_FLAGS]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
use_case "$1" built "${2:-}"
read -r rule names <"$CUCONST_SOURCE/tests/cases/$1/verdict.txt"
wanted=$(tr ' ' '\n' <<<"$names" | LC_ALL=C sort)

shopt -s nullglob
mkdir stripped
for file in built/app built/*.so; do strip -o "stripped/${file#built/}" "$file"; done

for folder in built stripped; do
  check_json "$folder/app" "$folder"/*.so
  expect_same_in_full "$folder/app" "$folder"/*.so
  expect_json '.unjudged == [] and .summary.variables > 0'
  if [[ $rule == split || $rule == unbacked ]]; then
    condition=".rule == \"$rule\""
    [[ $folder == stripped || ${2:-} != *-g* ]] || condition+=' and .severity == "error"'
    [[ $(variables "$condition") == "$wanted" ]] || fail "$folder is not $rule $names:"$'\n'"$(cat out)"
    [[ $(variables true) == "$wanted" ]] || fail "$folder has findings for other variables:"$'\n'"$(cat out)"
  elif [[ $rule == misuse ]]; then
    # It has one copy, and its upload may be one that CUDA refuses.
    expect_json 'all(.findings[]; .rule == "unwritten" or .rule == "placeholder")'
  elif [[ $rule == stale ]]; then
    # Only a run shows it, unless one of the uploads goes to a copy that nothing reads.
    expect_json "all(.findings[]; .rule == \"unread\" and .variable == \"$names\")"
  else
    expect_json '.findings == []'
    expect_status 0 "$CUCONST" check --werror "$folder/app" "$folder"/*.so
  fi
done
