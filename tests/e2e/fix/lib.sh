# shellcheck shell=bash
# What the scripts of `cuconst fix` share, on top of ../lib.sh. Each works in the folder `project`, and keeps the
# sources as they were in `original`.
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
ln -s "$CUCONST_SOURCE"/{include,link.flags} .  # nvcc breaks some arguments at spaces
ln -s "$CUCONST_LIB_DIR" lib

cuda() { "$NVCC" -arch=sm_90 -w "$@"; }

# enter_project FILES...: copies them, and goes there.
enter_project() {
  mkdir "$work/project" "$work/original"
  cp -r "$@" "$work/project"
  cp -r "$@" "$work/original"
  cd "$work/project" || exit
}

# changes [FOLDER]: how the sources here differ from those in the folder, by default the original ones.
changes() { diff -r -x out -x err -x bin "${1:-$work/original}" .; }
expect_unchanged() { changes "$@" >"$work/changes" || fail "the sources changed:"$'\n'"$(cat "$work/changes")"; }

# apply_twice ARGUMENTS...: the first run must cure every error, and the second must change nothing.
apply_twice() {
  expect_status 0 "$CUCONST" fix --apply "$@"
  expect_text err "cuconst: shared "
  [[ ! -s out ]] || fail "--apply printed: $(cat out)"
  cp -r . "$work/fixed"
  expect_status 0 "$CUCONST" fix --apply "$@"
  expect_text err "nothing more to change"
  expect_unchanged "$work/fixed"
}

# expect_cured FILES...: the rebuilt program has no finding, and nothing is left to fix.
expect_cured() {
  expect_status 0 "$CUCONST" check --werror "$@"
  expect_status 0 "$CUCONST" fix "$@"
  expect_text err "cuconst: nothing to change"
}
