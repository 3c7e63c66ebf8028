# shellcheck shell=bash
# What every end-to-end script starts with: an empty working folder and a few assertions.
# CTest sets CUCONST (the tool), CUCONST_SOURCE, CUCONST_BUILD, CUCONST_LIB_DIR, NVCC, CUDA_INCLUDE and CXX.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The cases' build scripts split $NVCC into words, as make does.
if [[ ${NVCC:-} == *" "* ]]; then
  ln -s "$(dirname "$NVCC")/.." .toolkit
  NVCC=$work/.toolkit/bin/nvcc
fi

fail() {
  printf 'FAILED: %s\n' "$*" >&2
  exit 1
}

skip() {
  printf 'skipped: %s\n' "$*"
  exit 77
}

have_gpu() { nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null; }
need_gpu() { have_gpu || skip "no GPU"; }
need_nvcc() { [[ -x ${NVCC:-} ]] || skip "no nvcc"; }

# expect_status STATUS COMMAND...: runs the command and keeps its output in the files out and err.
expect_status() {
  local want=$1 got=0
  shift
  "$@" >out 2>err || got=$?
  [[ $got == "$want" ]] || fail "status $got, not $want, from: $*"$'\n'"$(cat out err)"
}

# expect_text FILE TEXT, expect_no_text FILE TEXT
expect_text() { grep -qF -- "$2" "$1" || fail "'$2' is not in:"$'\n'"$(cat "$1")"; }
expect_no_text() { ! grep -qF -- "$2" "$1" || fail "'$2' is in:"$'\n'"$(cat "$1")"; }
