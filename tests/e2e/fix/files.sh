#!/usr/bin/env bash
# However a header is saved, `git apply`, `patch` and --apply make the same edit, and a write that fails leaves the
# header whole. The project lies below a repository's root, and its debug information has relative paths.
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
command -v git >/dev/null || skip "no git"
command -v patch >/dev/null || skip "no patch"

git init -q .
enter_project "$CUCONST_SOURCE"/examples/broken/*
mkdir bin
cuda -g -Xcompiler "-fdebug-prefix-map=$PWD=." manager.cu fall.cu glide.cu -o bin/app

# try_header PATH FORMAT EDITED_FORMAT: world.cuh becomes a link to PATH, which printf fills. The declaration must stay
# on line 4, where the program has it.
# shellcheck disable=SC2059
try_header() {
  local way
  mkdir -p "$(dirname "$1")"
  ln -sf "$1" world.cuh
  printf "$3" >"$work/expected"
  for way in "git apply --whitespace=nowarn" "patch -s -p1" --apply; do
    printf "$2" >"$1"
    chmod 640 "$1"
    touch bin/app
    if [[ $way == --apply ]]; then
      expect_status 0 "$CUCONST" fix --apply bin/app
      [[ -L world.cuh && $(stat -c %a "$1") == 640 ]] || fail "the link or the mode is lost"
    else
      "$CUCONST" fix bin/app 2>err | $way || fail "$way refuses the diff for: $2"
    fi
    cmp "$work/expected" "$1" || fail "$way made another edit of: $2"
  done
}

include='#include <cuconst/declare.hpp>'
declaration='__constant__ float gravity;'
share='CUCONST_SHARE(gravity);'
for end in '\n' '\r\n' '\r'; do
  try_header "my headers/world.cuh" "#pragma once$end//$end$end$declaration$end" \
    "#pragma once$end//$end$end$include$end$end$declaration$end$share$end"
done
bom='\xEF\xBB\xBF' filler='int a();\nint b();\nint c();\n'
try_header 'größe/w"orld.cuh' "$bom$filler$declaration // \xE9" "$bom$include\n$filler$declaration // \xE9\n$share"
try_header $'odd\033[2J/world.cuh' "$filler$declaration\n$filler$filler" "$include\n$filler$declaration\n$share\n$filler$filler"
expect_no_text err $'\033'
grep -qE -- "/cuconst.cpp'? -optf .*/link.flags" err || fail "no flags for nvcc in: $(cat err)"
grep -qE -- "^ +@.*/link.flags" err || fail "no flags for g++ in: $(cat err)"
expect_text err "target_link_libraries("

rm world.cuh
{ cat "$work/original/world.cuh" && printf '// %02000d\n' 0; } >world.cuh
touch bin/app
cp -r . "$work/before"
expect_status 1 bash -c 'ulimit -f 1 && exec "$@"' - "$CUCONST" fix --apply bin/app
expect_text err "its file cannot be written: File too large"
expect_unchanged "$work/before"
