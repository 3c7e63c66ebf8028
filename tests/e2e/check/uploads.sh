#!/usr/bin/env bash
# Builds the program in uploads/: uploads that nothing reads, calls or accepts, beside right ones that look alike.
#
# usage: uploads.sh [NVCC_FLAGS]
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
read -ra flags <<<"${1:-}"
need_support "${flags[@]}"
cuda -g "${flags[@]}" "$CUCONST_SOURCE"/tests/e2e/check/uploads/{kernels,main}.cu -o app

check_json app
expect_same_in_full app
expect_findings "placeholder error placeholder_"{address,first_element,getter,read_by_address} \
  "split warning split_forgotten" "unread warning unread_"{on_device,override} "unwritten warning unwritten_alone"
expect_status 1 "$CUCONST" check app
expect_text out "host code passes a pointer to 'placeholder_address' as the symbol, so CUDA refuses the call"
expect_text out "fix: call the function that uploads it in kernels.cu; or add CUCONST_SHARE(split_forgotten);"
expect_text out "main.cu:20: warning: main.cu uploads to a copy of 'unread_override' that nothing reads"
expect_text out "a kernel reads 'unwritten_alone', which is all zeros, since nothing calls its upload"

# Less evidence may hide a fault or lower it to a warning, but makes no false error.
for option in --strip-debug --strip-all; do
  strip $option app
  check_json app
  expect_same_in_full app
  expect_json 'all(.findings[]; .severity == "warning" or (.variable | startswith("placeholder")))'
  expect_json 'any(.findings[]; .variable == "placeholder_address")'
  expect_json 'any(.findings[]; .variable == "split_forgotten")'
done
