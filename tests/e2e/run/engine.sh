#!/bin/bash
# engine.sh [NVCC OPTION...]: no way in which the engine writes gives a finding or a note, when it is compiled into
# the program. A write by a library that is not linked with it is found.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

source=$CUCONST_SOURCE/tests/e2e/run/engine
options=(-std=c++17 -arch=native -I "$CUCONST_SOURCE/include" "$@")
"$NVCC" "${options[@]}" -c "$source/main.cu" &
"$NVCC" "${options[@]}" -c "$source/reader.cu" &
"$NVCC" "${options[@]}" -c "$CUCONST_SOURCE/cuconst.cpp"
wait
# Everything in reader.cu is static, so it can stand for many files.
for number in {1..8}; do cp reader.o "reader$number.o"; done
use_library
"$NVCC" -shared --no-device-link -Xcompiler -fPIC "$source/helper.cpp" -o libhelper.so
"$NVCC" "${options[@]}" --no-device-link main.o reader?.o cuconst.o -optf link.flags -L. -lhelper -Xlinker "-rpath=$work" -o app

CUCONST_LOG=1 expect_status 0 ./app
for strategy in words batch scatter nodes; do expect_text err "$strategy"; done

expect_status 0 "$CUCONST" run -- ./app
expect_text out "all values arrived"
expect_no_findings
(($(wc -l <err) == 1)) || fail "there is more than the summary: $(cat err)"
expect_no_text err "not judged"

expect_status 0 "$CUCONST" run -- ./app bypass
expect_findings stale:small
expect_text err "the variable is shared, but that write was made by libhelper.so, which is not linked with cuconst"
expect_text err "fix: link libhelper.so with"
