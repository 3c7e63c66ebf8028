#!/bin/bash
# scenes.sh [NVCC OPTION...]: builds the program in scenes/, whose variables are named for their verdicts.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
need_gpu
need_nvcc

scenes=$CUCONST_SOURCE/tests/e2e/run/scenes
"$NVCC" -std=c++17 "$@" "$scenes"/*.cu -o app -lcuda
options=" $* "
# Machine code does not tell a read of a __device__ variable from a write.
unreadable='^$'
[[ $options != *"code=sm_"* ]] || unreadable='_global$'
mapfile -t expected < <(grep -oE '\b(split|stale)_\w+' "$scenes/pairs.hpp" | grep -v "$unreadable" |
  sed -E 's/^([a-z]+)_/\1:&/')
# On one stream those launches are in order with the other thread's writes, but not on a stream for each thread.
races=()
[[ $options != *" per-thread "* ]] || races=(race:clean_threads)

for loading in LAZY EAGER; do
  CUDA_MODULE_LOADING=$loading expect_status 0 "$CUCONST" run -- ./app
  expect_text out "all scenes played"
  expect_findings "${expected[@]}" "${races[@]}"
  (($(grep -c "reads a copy of" err) == ${#expected[@]})) || fail "a finding is repeated: $(cat err)"
done
(($(grep -c '\[refused\]$' err) == 1)) || fail "not just clean_refused_write was refused: $(cat err)"

if [[ $options == *" -g "* ]]; then
  line=$(grep -n "the write's line" "$scenes/stage.cuh" | cut -d: -f1)
  expect_text err "error: right_reads_split_plain reads a copy of 'split_plain' that was never written [split]"
  expect_text err ">>> written in left.cu (stage.cuh:$line)"
  expect_text err ">>> read by right_reads_stale_plain in right.cu"
  expect_text err "add CUCONST_SHARE(stale_plain); after its declaration"
  expect_text err ">>> stale_plain.parts[1] is 1 here and 2 in left.cu"
else
  expect_text err "at byte 4 the copy that was read has 01, and the one that was written has 02"
  expect_text err "warning: right_reads_split_plain reads"
fi

ulimit -c 0
expect_status 134 "$CUCONST" run -- ./app crash
expect_findings split:split_plain
