#!/usr/bin/env bash
# The JSON of `check`, `list` and `run` fits docs/report.schema.json, and these reports have every field that it names.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_nvcc
need_observer
schema=$CUCONST_SOURCE/docs/report.schema.json
# Debian's module belongs to Debian's Python, which need not be the first on PATH.
for python in /usr/bin/python3 python3 ""; do
  [[ $python ]] || skip "no jsonschema for Python"
  ! "$python" -c 'import jsonschema' 2>/dev/null || break
done
fits() { "$python" -W ignore -m jsonschema "${@/#/--instance=}" "$schema"; }

mkdir reports
# report NAME COMMAND ARGUMENTS...
report() { "$CUCONST" "$2" --format json "${@:3}" >"reports/$1.json" || [[ -s reports/$1.json ]] || fail "no report: $*"; }

for case in split-many-modules split-static-rdc-async misuse-refused-calls clean-table-address; do
  use_case $case "programs/$case"
  report "check-$case" check "programs/$case/app"
  report "list-$case" list "programs/$case"/*.o
done
report check-folder check programs missing
report list-folder list programs
strip -o stripped programs/split-many-modules/app
report check-stripped check stripped
report list-stripped list stripped

printf '%s\n' '#include <cuconst/declare.hpp>' 'CUCONST(int, steps);' | tee shared.cu >host.cpp
ln -s "$CUCONST_SOURCE/include" .
"$NVCC" -std=c++17 -g -Iinclude -c shared.cu host.cpp
report list-shared list shared.o host.o

for case in stale-one-field split-header-array misuse-refused-calls; do
  use_traced_case $case $case
  "$CUCONST" run --format json --output "reports/run-$case.json" -- $case/app >/dev/null || [[ -s reports/run-$case.json ]]
done
"$CUCONST" run --format json --output reports/run-no-cuda.json -- true

fits reports/*.json

named=$(jq -r '.. | objects | select(.additionalProperties == false) | .properties | keys[]' "$schema" | sort -u)
unseen=$(comm -23 <(echo "$named") <(jq -r '.. | objects | keys[]' reports/*.json | sort -u))
[[ -z $unseen ]] || fail "no report has: $unseen"

# The schema can refuse.
for change in '.findings[0].new = 1' 'del(.summary.errors)' '.findings[0].readers[0].certain = null'; do
  jq "$change" reports/check-split-many-modules.json >changed.json
  ! fits changed.json 2>/dev/null || fail "the schema takes a report after: $change"
done
