#!/bin/bash
# manual.sh MACHINE: a program that uses each name in the manuals of the released versions builds and is right.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

"${nvcc[@]}" "$here"/programs/{manual,part}.cu -DCUCONST_NO_OVERLOADS -o app "${libraries[@]}"
expect_output "1 2 3 4 5 6 6 steps 4 6 7 refused" ./app
