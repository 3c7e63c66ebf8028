#!/bin/bash
# modules.sh code|gpu: the header compiles under NVRTC to the same machine code, and real modules can be attached.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
[[ -f $CUDA_INCLUDE/nvrtc.h ]] || skip "this toolkit has no NVRTC"
cp "$here"/modules/* .
printf '#include "shared.cuh"\nextern "C" __global__ void rule(int* out) { *out = digits(); }\n' >rule.cu
nvrtc=(-lnvrtc -Xlinker "-rpath=$CUDA_INCLUDE/../lib:$CUDA_INCLUDE/../lib64")

if [[ $1 == gpu ]]; then
  use_machine gpu
  "${nvcc[@]}" -cubin -DCUCONST_MODULE rule.cu
  "${nvcc[@]}" main.cu -o app "${libraries[@]}" -lcuda "${nvrtc[@]}"
  card=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -1)
  expect_output "" ./app rule.cubin "-arch=sm_${card/./}" -I. -Iinclude
  "${nvcc[@]}" "$CUCONST_SOURCE/examples/nvrtc/main.cpp" "-DOWN_HEADERS=\"$CUCONST_SOURCE/examples/nvrtc\"" \
    '-DCUCONST_HEADERS="include"' -o example "${libraries[@]}" -lcuda "${nvrtc[@]}"
  expect_output "both modules follow gravity: right" ./example
  exit
fi

"${nvcc[@]}" compile.cpp -o compile "${nvrtc[@]}"
code() {
  ./compile -arch=sm_90 -I. -Iinclude "$@" <rule.cu >rule.cubin
  readelf -W -x .text.rule -x .nv.constant3 rule.cubin 2>/dev/null
}
for options in -std=c++14 -std=c++20 "-std=c++17 -rdc=true"; do
  read -ra words <<<"$options"
  code "${words[@]}" -DPLAIN >plain
  code "${words[@]}" >ours
  expect_text plain "Hex dump of section '.text.rule'"
  diff plain ours || fail "the code differs with $options"
done

# Parts of one module merge a CUCONST, and do not link if each has a variable of its own.
link_parts() {
  for part in one two; do
    printf '#include <cuconst/declare.hpp>\n%s\n__global__ void %s(int* out) { *out = x; }' "$1" $part |
      ./compile -arch=sm_90 -Iinclude -std=c++17 -rdc=true >$part.cubin
  done
  "$(dirname "$NVCC")/nvlink" -arch=sm_90 one.cubin two.cubin -o both.cubin
}
link_parts 'CUCONST(int, x);'
link_parts 'static __constant__ int x; CUCONST_SHARE(x);' 2>err && fail "two copies were linked"
expect_text err use_CUCONST

# tests/lib/attach_test.cpp has this name too.
printf '#include <cuconst/declare.hpp>\nnamespace sim { static __constant__ int s; CUCONST_SHARE(s); }' >rule.cu
./compile -arch=sm_90 -Iinclude -std=c++11 <rule.cu >rule.cubin
expect_text rule.cubin _ZN3sim14cuconst_finderILi0EEEvPN14cuconst_module6place_ILy12638206991764949794EEE
