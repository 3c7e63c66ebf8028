#!/bin/bash
# run.sh TORTURE PLUGIN: 100,000 random writes to 1 to 64 copies, none wrong. CUCONST_TEST_SEED picks other ones.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_gpu
for number in {1..63}; do cp "$2" "plugin$number.so"; done

CUCONST_LOG=1 expect_status 0 "$1" "${CUCONST_TEST_SEED:-1}" 100000 "$work"/plugin*.so
cat out
expect_text out "64 copies"
for strategy in loop words batch repeat scatter nodes; do
  grep -qF "[$strategy]" err || fail "no write used $strategy"
done
for variable in tiny small large repaired_small repaired_large; do
  grep -qE "'$variable'.* to 64 copies" err || fail "no write to $variable reached 64 copies"
done
