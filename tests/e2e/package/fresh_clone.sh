#!/bin/bash
# The README's commands work from a fresh copy in a path with a space in it.
# shellcheck source=tests/e2e/package/lib.sh
. "$CUCONST_SOURCE/tests/e2e/package/lib.sh"
command -v dpkg-query >/dev/null || skip "not Debian or Ubuntu"
unset CUCONST_BUILD_FOLDER

copy_repository "my clone"
cd "my clone"
expect_status 0 scripts/demo
expect_text out "error: 'gravity' has 3 copies"
expect_text out "+CUCONST_SHARE(gravity);"
expect_text out "cuconst: no findings"
if have_gpu; then expect_text out "glide 4.905: right"; fi
expect_status 0 scripts/test -R 'link_flags|Library|library.static|recipe.find-package'
expect_text out "100% tests passed"

HOME=$work expect_status 0 bash -ec "$(snippet from-source)"
for file in bin/cuconst share/man/man1/cuconst.1 share/bash-completion/completions/cuconst share/zsh/site-functions/_cuconst; do
  [[ -f $work/.local/$file ]] || fail "$file was not installed"
done
