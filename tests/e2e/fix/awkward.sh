#!/usr/bin/env bash
# One program has a split in each awkward form of declaration, and in headers that .c and .cpp files include. After
# `cuconst fix` it builds, in its other configuration too, and is right.
#
# usage: awkward.sh check|run NVCC_FLAGS
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
[[ $1 == check ]] || need_gpu
[[ $2 != *clang++* ]] || command -v clang++ >/dev/null || skip "no clang++"
read -ra flags <<<"$2"

enter_project "$CUCONST_SOURCE"/tests/e2e/fix/awkward/*
mkdir bin
cuda "${flags[@]}" ./*.{cu,cpp,c} -o bin/app
expect_status 0 "$CUCONST" fix bin/app
expect_text err "the diff shares 20 variables in 3 files"
expect_unchanged
apply_twice bin/app

cuda "${flags[@]}" -DWIDE -I../include ./*.{cu,cpp,c} -L../lib -lcuconst_static -optf ../link.flags -o bin/app
expect_cured bin/app
[[ $1 == run ]] || exit 0
expect_status 0 bin/app
expect_text out "20 of 20 are right"
expect_no_text err cuconst:
