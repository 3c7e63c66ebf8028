#!/bin/bash
# CuPy loads every kernel by the driver API. A right script has no finding, and one that leaves a module unwritten has.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
python3 -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("cupy"))' || skip_uninstallable "no CuPy"

export CUPY_CACHE_DIR=$work/cache
script=$CUCONST_SOURCE/tests/e2e/run/kernels.py
for source in from-host from-device; do
  expect_status 0 "$CUCONST" run -- python3 "$script" $source
  expect_text out "8.0"
  expect_no_findings

  expect_status 0 "$CUCONST" run -- python3 "$script" $source forget
  expect_findings other-module:gain
done
