#!/usr/bin/env bash
# Runs every fuzz target for a few seconds from its seeds.
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
echo 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }' >probe.cpp
clang++ -fsanitize=fuzzer,address,undefined probe.cpp -o probe 2>/dev/null || skip "no clang++ with libFuzzer"

# Optimising would take far longer than these runs do.
CUCONST_FUZZ_FLAGS=-O0 CUCONST_FUZZ_DIR="$CUCONST_BUILD/fuzz" "$CUCONST_SOURCE/scripts/fuzz" 3
