#!/bin/bash
# examples.sh EXAMPLE: a program of examples/, stripped of cuconst, is cured by the README's commands.
# shellcheck source=tests/e2e/package/lib.sh
. "$CUCONST_SOURCE/tests/e2e/package/lib.sh"
PATH=$(dirname "$CUCONST"):$PATH
mkdir project
cd project
cp "$CUCONST_SOURCE/examples/$1"/* .
sed -i '/<cuconst\/\|CUCONST_SHARE/d' ./*.cuh
copy_repository cuconst
shopt -s nullglob

expect_status 0 nvcc -g ./*.cu ./*.cpp -o app
{ read -r check && read -r fix; } < <(snippet two-commands)
if [[ $1 == by_name ]]; then
  # A binary does not show a write by a name in a string, so `check` only warns. `fix` finds it in the sources.
  expect_status 0 bash -c "$check"
else
  expect_status 1 bash -c "$check"
fi
expect_status 0 bash -c "$fix"
[[ $(cat ./*.cuh | grep -c CUCONST_SHARE) == $(cat "$CUCONST_SOURCE/examples/$1"/*.cuh | grep -c CUCONST_SHARE) ]] ||
  fail "it did not share what the example does: $(cat err ./*.cuh)"

build="$(snippet one-file) $(echo ./*.cpp)"
# One example is enough to compile the library.
[[ $1 == manager ]] || build=${build/cuconst\/cuconst.cpp/\"$(<"$CUCONST_BUILD/tests/gpu/one_file.txt")\"}
have_gpu || use_fake
expect_status 0 bash -c "$build"
expect_status 0 cuconst check --werror app
if have_gpu; then
  expect_status 0 ./app
else
  # The fake runs no kernel, so the log has to show that the writes reach every copy.
  CUCONST_LOG=1 expect_status 1 ./app
  expect_text err "$(grep -lE '#include "\w+\.cuh"' ./*.cu | wc -l) copies"
  expect_no_text err cannot
fi
