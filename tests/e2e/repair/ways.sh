#!/bin/bash
# ways.sh [NVCC FLAGS...]: the program in ways/ fails as it is, and passes once it is relinked.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_gpu

nvcc=("$NVCC" -std=c++17 -arch=native -Xcompiler -fPIC "$@")
for file in main other plugin; do
  "${nvcc[@]}" -c "$CUCONST_SOURCE/tests/e2e/repair/ways/$file.cu"
done
link() {
  "${nvcc[@]}" -shared plugin.o -o libplugin.so "$@"
  "${nvcc[@]}" main.o other.o -o app -ldl "$@"
}
link
expect_status 1 ./app

read -ra flags < <("$CUCONST" link-flags --share 'table,deep::scale<int, 2>,counter,uneven,misspelt')
link "${flags[@]}"
CUCONST_SHARE=sums expect_status 0 ./app
for message in "'misspelt' was to be shared" "'uneven' is" '"apart" is ambiguous' "kernels changed several"; do
  [[ $(grep -cF "$message" err) == 1 ]] || fail "not one line with: $message"$'\n'"$(cat err)"
done
[[ $(wc -l <err) == 4 ]] || fail "there are other messages:"$'\n'"$(cat err)"

CUCONST_SHARE=sums CUCONST_LOG=1 expect_status 0 ./app
expect_text err "wrote 64 bytes at offset 0 of 'table' to 2 copies"
