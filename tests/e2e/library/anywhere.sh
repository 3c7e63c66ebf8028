#!/bin/bash
# anywhere.sh MACHINE: declare.hpp can be included under #pragma pack, inside extern "C" and after a project's
# macros, and the typed calls take __half2.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$1" -Werror all-warnings

cat >table.h <<'SOURCE'
#include <cuda_fp16.h>
#pragma pack(push, 1)
extern "C" {
#define size 3
#define count 4
#define offset 5
#define Type float
#define Length 6
#include <cuconst/declare.hpp>
struct packed { int first; char tag; double scale; };
static __constant__ packed table;
CUCONST_SHARE(table);
CUCONST(__half2, pair);
#undef size
#undef count
#undef offset
#undef Type
#undef Length
}
#pragma pack(pop)
#if CUCONST_VERSION < 300 || CUCONST_VERSION_MAJOR * 10000 + CUCONST_VERSION_MINOR * 100 > CUCONST_VERSION
#error
#endif
SOURCE
printf '#include "reader.cuh"\n#include "table.h"\nDEFINE_READER(far_table, table)\nDEFINE_READER(far_pair, pair)\n' >far.cu
cat >main.cu <<'SOURCE'
#include <cstdio>
#include "table.h"
#include <cuconst/cuconst.hpp>
extern "C" int far_table(), far_pair();
int main() {
  cuconst::set(table, {7, 'x', 2.5});
  cuconst::set(pair, __floats2half2_rn(1, 2));
  std::printf("%d %x %g", far_table(), far_pair(), __half2float(cuconst::get(pair).y));
}
SOURCE
"${nvcc[@]}" main.cu far.cu "${one_file[@]}" -o app
expect_output "7 40003c00 2" ./app
