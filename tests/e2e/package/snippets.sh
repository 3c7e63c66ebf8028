#!/bin/bash
# Every snippet in the manual works against an installed tree.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
[[ -x $CUCONST ]] || skip "the cuconst command was not built"
command -v pkg-config >/dev/null || skip "no pkg-config"

expect_status 0 cmake --install "$CUCONST_BUILD" --prefix "$work/installed"
cp -r "$CUCONST_SOURCE"/examples/* .
PKG_CONFIG_PATH=$(dirname "$(find "$work/installed" -name cuconst.pc)")
PATH=$work/installed/bin:$(dirname "$NVCC"):$PATH
export PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH=$work/installed
unset NVCC
gpu=no
if have_gpu; then gpu=yes; fi
python3 "$CUCONST_SOURCE/tests/e2e/package/snippets.py" "$CUCONST_SOURCE" "$gpu"
