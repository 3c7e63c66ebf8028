#!/bin/bash
# threads.sh [NVCC OPTION...]: builds the program in threads/, whose variables are named for their verdicts.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

use_library
"$NVCC" -std=c++17 -arch=native -g "$@" -I "$CUCONST_SOURCE/include" "$CUCONST_SOURCE"/tests/e2e/run/threads/*.cu -o app \
  -L lib -lcuconst_static -optf link.flags -lcuda
expect_status 0 "$CUCONST" run -- ./app
expect_text out "all scenes played"
expect_findings race:race_own_streams race:race_one_stream race:race_shared other-device:device_once \
  other-module:module_first_only other-module:module_not_attached
expect_text err "which another thread overwrote between this thread's write and its launch"
expect_text err "device_once is 0 in this context, and 1 in another context"
expect_text err "cuconst::all_devices"
expect_text err "cuconst::attach(module)"
expect_no_text err "only partly judged"
expect_no_text err "clean_"
