# shellcheck shell=bash
# What the tests of `cuconst run` share.
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"

need_observer() { [[ -f $CUCONST_LIB_DIR/cuconst/libcuconst-observer.so ]] || skip "no observer in this build"; }

# use_library: lib/ and link.flags are then here, since nvcc breaks some arguments at spaces.
use_library() {
  ln -s "$CUCONST_LIB_DIR" "$work/lib"
  ln -s "$CUCONST_SOURCE/link.flags" "$work"
}

# use_traced_case CASE FOLDER [LINK_FLAGS]: the case, linked so that it plays the trace in CUCONST_TRACE and needs no GPU.
use_traced_case() {
  # nvcc breaks linker arguments at spaces, so reach the build through a link.
  ln -sfn "$CUCONST_BUILD/trace" "$work/player"
  relink_case "$1" "$2" "${3:-} -L$work/player -l:libcupti.so.0 -Xlinker -rpath=$work/player"
  # The linker takes the real runtime only if the player leaves something undefined.
  nm --defined-only "$2/app" >"$work/symbols"
  ! grep -q ' cudaMalloc$' "$work/symbols" || fail "$1 calls a CUDA function that trace/runtime.cpp lacks"
  export CUCONST_TRACE=$CUCONST_SOURCE/tests/cases/$1/trace.txt
}

# expect_findings [RULE:VARIABLE...]: the text report in the file err has a verdict, and names exactly these.
expect_findings() {
  local got want
  got=$(sed -n "s/.* \(reads\|reads a copy of\|uploads\) '\([^']*\)'.* \[\(.*\)\]$/\3:\2/p" err | sort -u)
  want=$(printf '%s\n' "$@" | sort -u)
  [[ $got == "$want" ]] || fail "$(diff <(echo "$want") <(echo "$got"))"$'\n'"$(tail -n 40 err)"
  expect_no_text err "not judged"
}

expect_no_findings() { expect_text err "cuconst: no findings"; }

# marked FILE MARK: the line of the file that has "[MARK]", as a report shows it.
marked() { echo "${1##*/}:$(grep -nF "[$2]" "$1" | cut -d: -f1)"; }
