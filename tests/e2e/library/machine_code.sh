#!/bin/bash
# Kernels have the same machine code and constant bank as with plain declarations.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"

cat >kernel.cu <<'SOURCE'
struct alignas(16) Params { int na, nz, nr; };
#ifdef LINKAGE
LINKAGE __constant__ Params params;
LINKAGE __constant__ float taps[4] = {1, 2, 3, 4};
LINKAGE __device__ float table[1000];
#else
#include <cuconst/declare.hpp>
CUCONST(Params, params);
CUCONST(float[4], taps, {1, 2, 3, 4});
CUCONST_DEVICE(float[1000], table);
#endif
__global__ void step(float* out) { out[0] = taps[threadIdx.x] * params.nz + taps[1] + table[threadIdx.y]; }
SOURCE

code() {
  "${nvcc[@]}" -arch=sm_90 -cubin kernel.cu -o kernel.cubin "$@"
  readelf -W -x .text._Z4stepPf -x .nv.constant3 kernel.cubin 2>/dev/null
}
code >ours
code -DLINKAGE=static >plain
expect_text plain "Hex dump of section '.text._Z4stepPf'"
diff plain ours || fail "the code differs"

code -rdc=true >ours
code -rdc=true -DLINKAGE= >plain
diff plain ours || fail "the code differs under -rdc"
