#!/bin/bash
# portable.sh MACHINE: examples/portable builds with the one command, whichever the compiler. The fake cannot run its kernel,
# so there the library's log shows that both files' copies were written.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
nvcc=("$NVCC")
use_machine "$@"
ln -s "$CUCONST_SOURCE" cuconst

"${nvcc[@]}" -I cuconst/include cuconst/examples/portable/*.cu cuconst/cuconst.cpp -optf "cuconst/$flags_file" -o app
if [[ $1 == gpu ]]; then
  expect_output "307200 cells: right" ./app
else
  CUCONST_LOG=1 expect_status 1 ./app
  expect_text err "wrote 8 bytes at offset 0 of 'grid' (grid.cuh:12) to 2 copies"
fi
