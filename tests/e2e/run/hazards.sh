#!/bin/bash
# hazards.sh gpu|trace|record [NVCC OPTION...]: the program in hazards/ gets each finding, with its values, its lines and
# its cure. It runs on the GPU, or plays the trace that `record` has made on one.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
[[ $1 == trace ]] || need_gpu
need_observer
need_nvcc

source=$CUCONST_SOURCE/tests/e2e/run/hazards
options=(-std=c++17 -arch=sm_90 -g "${@:2}")
if [[ $1 == trace ]]; then
  ln -s "$CUCONST_BUILD/trace" player
  options+=(-Lplayer -l:libcupti.so.0 -Xlinker "-rpath=$work/player")
fi
"$NVCC" "${options[@]}" "$source"/*.cu -o app
export CUCONST_TRACE=$source/trace.txt
[[ $1 != record ]] || CUDA_INJECTION64_PATH=$CUCONST_BUILD/trace/librecorder.so ./app

expect_status 0 "$CUCONST" run -- ./app
expect_text out "all scenes played"
expect_findings race:race_streams race:race_writers graph-source:source_dead graph-source:source_reused \
  unread:unread_gain reset:reset_lost
at() { marked "$source/main.cu" "$1"; }

expect_text err "error: read_race_streams reads 'race_streams', which another stream writes with different bytes"
expect_text err ">>> read by read_race_streams in main.cu, launched at $(at launch)"
expect_text err ">>> race_streams.depth is 0.5 after $(at "own write"), and 2.5 after $(at "rival write")"
expect_text err "cuconst::hold(race_streams, value, stream)"
expect_text err "error: read_race_writers reads 'race_writers', which two streams write with different bytes"

expect_text err "$(at "dead source"): error: a graph uploads 'source_dead' from a stack frame that is gone"
expect_text err ">>> the graph is launched at $(at replay)"
expect_text err ">>> source_reused.depth is 2.5 at the replay, and 0.5 when the upload was recorded"
expect_text err "cuconst::set(source_dead, value, stream)"
expect_text err "cuconst::set(refused_capture, value, stream)"
expect_no_text err "Async form"

expect_text err ">>> written in $(at override)"
expect_text err ">>> unread_gain is 1 here and 7 in main.cu"
expect_text err "CUCONST_SHARE(unread_gain)"

expect_text err "$(at reset): warning: read_reset_lost reads 'reset_lost', whose value was lost in a reset"
expect_text err ">>> reset_lost.depth is 0 now, and 2.5 before the reset"
expect_text err "cuconst::restore()"

expect_text err "note: kernels read only zeros from 'zeros_skipped', which nothing wrote"
