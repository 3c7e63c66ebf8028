#!/bin/bash
# Every snippet in the manual works against an installed tree.
# shellcheck source=tests/e2e/package/lib.sh
. "$CUCONST_SOURCE/tests/e2e/package/lib.sh"
[[ -d $CUCONST_BUILD/trace ]] || skip "the cuconst command was not built, or not with its observer"
need pkg-config

snippet rule >rule.cpp
expect_status 0 "$CXX" -std=c++17 -Wall -Werror -fsyntax-only -I "$CUCONST_SOURCE/src" rule.cpp

expect_status 0 cmake --install "$CUCONST_BUILD" --prefix "$work/installed"
cp -r "$CUCONST_SOURCE"/examples/* .
PKG_CONFIG_PATH=$(dirname "$(find "$work/installed" -name cuconst.pc)")
PATH=$work/installed/bin:$PATH
export PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH=$work/installed
python3 "$here/snippets.py" "$CUCONST_SOURCE"
