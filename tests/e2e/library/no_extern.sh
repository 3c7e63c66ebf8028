#!/bin/bash
# Without -rdc, nvcc refuses to share a global extern, and nothing that only looks like one.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"

printf '%s\n' '#include <cuconst/declare.hpp>' 'extern __constant__ int level;' 'CUCONST_SHARE(level);' >extern.cu
if "${nvcc[@]}" -c extern.cu 2>err; then fail "a shared extern compiled without -rdc"; fi
expect_text err "an_extern_without_rdc__add_rdc_or_declare_it_static"
"${nvcc[@]}" -dc extern.cu

cat >alike.cu <<'SOURCE'
#include <cuconst/declare.hpp>
extern __constant__ int level, valued = 3;
CUCONST_SHARE(valued);
namespace inner { __constant__ int level, borrowed; CUCONST_SHARE(level); }
using inner::borrowed;
CUCONST_SHARE(borrowed);
inline namespace v1 { __constant__ int versioned; }
CUCONST_SHARE(versioned);
struct params { int count; };
static __constant__ params params;
namespace { CUCONST_SHARE(params); }
extern "C" { __device__ struct { int count; } unnamed; CUCONST_SHARE(unnamed); }
SOURCE
"${nvcc[@]}" -c alike.cu -diag-suppress 20044
