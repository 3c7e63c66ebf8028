#!/bin/bash
# spellings.sh MACHINE [NVCC FLAGS...]: with one line for each variable and cuconst.cpp in the build, CUDA's own calls
# reach every copy. The .cu files are C++11, with no exceptions.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@" -Werror all-warnings -Xcompiler -fno-exceptions,-Wall,-Wextra,-Werror

"${nvcc[@]/c++17/c++11}" -c "$here"/spellings/{main,far}.cu
"${nvcc[@]}" main.o far.o "$here/spellings/host.cpp" "${one_file[@]}" -o app
expect_output "" ./app
