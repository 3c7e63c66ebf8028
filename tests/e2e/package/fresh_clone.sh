#!/bin/bash
# The README's commands work from a fresh copy in a path with a space in it.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
command -v dpkg-query >/dev/null || skip "not Debian or Ubuntu"
PATH=$(dirname "$NVCC"):$PATH
unset CUCONST_BUILD_FOLDER

mkdir "my clone"
cd "my clone"
cp -r "$CUCONST_SOURCE"/{CMakeLists.txt,*.md,*.flags,cuconst.cpp,cmake,docs,examples,include,scripts,src,tests} .
expect_status 0 scripts/demo
expect_text out "error: 'gravity' has 3 copies"
expect_text out "+CUCONST_SHARE(gravity);"
expect_text out "cuconst: no findings"
if have_gpu; then expect_text out "glide 4.905: right"; fi
expect_status 0 scripts/test -R 'link_flags|Library|library.static|find_package.builds'
expect_text out "100% tests passed"
