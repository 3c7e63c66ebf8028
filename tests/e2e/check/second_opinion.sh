#!/usr/bin/env bash
# cuobjdump, which shares no code with the checker, must see the same variables and the same constant banks.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
cuobjdump=$(command -v cuobjdump || echo "$(dirname "$NVCC")/cuobjdump")
[[ -x $cuobjdump ]] || skip "no cuobjdump"
cuda -std=c++17 -c "$CUCONST_SOURCE/tests/e2e/check/awkward/reader.cu"
expect_status 0 "$CUCONST" list --format json reader.o

"$cuobjdump" -symbols reader.o | awk '$1 == "STT_OBJECT" && $3 != "U" && $4 != "U" && $NF !~ /^[.$]/ { print $NF }' |
  c++filt | sed 's/_INTERNAL_[A-Za-z0-9_]*:://' | LC_ALL=C sort >theirs
jq -r '.variables[].name' out | LC_ALL=C sort >ours
[[ -s ours ]] || fail "no variables"
diff theirs ours || fail "the variables differ"
expect_json ".modules[0].constant_bytes == $("$cuobjdump" -res-usage reader.o | sed -n 's/.*CONSTANT\[3\]:\([0-9]*\).*/\1/p')"
