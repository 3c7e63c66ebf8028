#!/bin/bash
# PyTorch brings its own CUPTI and thousands of modules. Training has no finding, and hides none of a plug-in.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc
python3 -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' ||
  skip_uninstallable "no PyTorch"

script=$CUCONST_SOURCE/tests/e2e/run/train.py
expect_status 0 "$CUCONST" run -- python3 "$script"
expect_text out "trained"
expect_no_findings

"$NVCC" -shared -Xcompiler -fPIC -Xlinker -Bsymbolic "$CUCONST_SOURCE"/tests/cases/stale-second-update/*.cu -o stale.so
expect_status 0 "$CUCONST" run -- python3 "$script" ./stale.so
expect_text out "trained"
expect_findings stale:domain
