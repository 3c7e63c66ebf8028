#!/bin/bash
# sanitizer.sh TESTS: all GPU tests are clean under compute-sanitizer's memcheck. Some provoke a CUDA error, so it
# reports those only for the rest. And its leak check finds nothing of the library's.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine gpu
PATH=$PATH:$(dirname "$NVCC")
command -v compute-sanitizer >/dev/null || skip_uninstallable "no compute-sanitizer"

is_clean() {
  CUCONST_TEST_BRIEFLY=1 expect_status 0 compute-sanitizer --error-exitcode 1 --num-callers-host 3 "$@"
  expect_text out "ERROR SUMMARY: 0 errors"
}
is_clean "$1" --gtest_filter='-*Provoked*'
is_clean --report-api-errors no "$1" --gtest_filter='*Provoked*'

# It uses each kind of memory that the library has: staging, a spare, a view, and what graphs keep.
cat >main.cu <<'SOURCE'
#include <cuconst/cuconst.hpp>
CUCONST_DEVICE(int[1000], table);
#ifndef OTHER
int main(int count, char**) {
  cudaStream_t stream;
  cudaGraph_t graph;
  int* pinned;
  cudaStreamCreate(&stream);
  cudaMallocHost(&pinned, sizeof table);
  cuconst::set(table, pinned, 1000, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cuconst::set(table, pinned, 1000, stream);
  cudaMemcpyFromSymbolAsync(pinned, table, 4, 0, cudaMemcpyDefault, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFreeHost(pinned);
  if (count > 1) cudaDeviceReset();
  return cudaGetLastError();
}
#endif
SOURCE
"${nvcc[@]}" -DOTHER -c main.cu -o other.o
"${nvcc[@]}" main.cu other.o other.o other.o -o app --no-device-link "${libraries[@]}"
is_clean --leak-check full ./app
is_clean --leak-check full ./app reset
