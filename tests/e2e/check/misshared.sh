#!/usr/bin/env bash
# The macro stands where the library cannot do its job: after an extern without -rdc, or in two headers that look like one.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
use_library

mkdir fluid solid
cat >fluid/params.cuh <<'CODE'
#include <cuconst/declare.hpp>
static __constant__ int steps;  // of the fluid
CUCONST_SHARE(steps);
namespace tank { extern __constant__ int level; }  // at global scope it would not compile
CUCONST_SHARE(tank::level);
using tank::level;
CODE
sed 's/fluid/solid/; /level/d' fluid/params.cuh >solid/params.cuh
cat >fluid/fluid.cu <<'CODE'
#include "params.cuh"
static __global__ void flow(int* out) { *out = steps + level; }
void fluid(int value) { cudaMemcpyToSymbol(steps, &value, 4), cudaMemcpyToSymbol(level, &value, 4), flow<<<1, 1>>>(nullptr); }
CODE
cat >solid/solid.cu <<'CODE'
#include "params.cuh"
static __global__ void bend(int* out) { *out = steps; }
void fluid(int);
int main(int value, char**) { fluid(1), cudaMemcpyToSymbol(steps, &value, 4), bend<<<1, 1>>>(nullptr); }
CODE
# Each is compiled in its own folder, so both macros know their file as params.cuh.
for part in fluid solid; do (cd $part && cuda -std=c++17 -g -I../include -c $part.cu); done
cuda fluid/fluid.o solid/solid.o "${shared_library[@]}" -o app

check_json app
expect_same_in_full app
expect_findings "merged error steps" "shared-extern error tank::level"
expect_json '.findings[0].message | contains("fluid/params.cuh and solid/params.cuh")'

# A copy of one header, as in an installed tree, is the same header however it was saved.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' fluid/params.cuh; } >solid/params.cuh
check_json app
expect_findings "shared-extern error tank::level"
expect_json '.summary.partly_judged == {}'

rm solid/params.cuh
check_json app
expect_findings "shared-extern error tank::level"
expect_json '.summary.partly_judged == {"missing_header": 1}'

# With -rdc and a definition, the extern is right.
echo 'namespace tank { __constant__ int level; }' >level.cu
cuda -std=c++17 -g -Iinclude -rdc=true -c fluid/fluid.cu level.cu
check_json fluid.o level.o
expect_findings
