#!/bin/bash
# dlls.sh MACHINE [NVCC FLAGS...]: on Windows, a program and its DLLs share one value, however each got the library.
# Nothing calls the GPU while a DLL loads, and the user is told what to do about it.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

build_loader
"${nvcc[@]}" -c "$here/programs/part.cu"
# Another file has the header under a path in another spelling.
mkdir -p other/Programs
cp "$here/programs/steps.cuh" other/Programs/STEPS.cuh
sed 's|"steps.cuh"|"Programs\\STEPS.cuh"|; s|\.\./reader|reader|' "$here/programs/part.cu" >other/second.cu
(cd other && "${nvcc[@]/#include/..\/include}" -c -DREADER=second second.cu)
# And MinGW's name for the variable is that of Microsoft's ABI.
cat >typed.cpp <<'SOURCE'
#include <cuconst/cuconst.hpp>
#include "programs/steps.cuh"
extern "C" int preload() { return cuconst::preload(), 0; }
extern "C" int set_nine() { return cuconst::set(steps, 9), cuconst::get(cuconst::find("steps").as<int>()); }
SOURCE
"${nvcc[@]}" -c typed.cpp
dll() { "${nvcc[@]}" -shared part.o typed.o -o "$@"; }
dll one_file.dll "${one_file[@]}"
cp one_file.dll its_twin.dll
dll static.dll lib/libcuconst_static.a
dll shared.dll -L lib -lcuconst_stub -lcuconst

dlls=(one_file.dll its_twin.dll static.dll shared.dll)
for _ in "${dlls[@]}"; do
  dlls=("${dlls[@]:1}" "${dlls[0]}")
  script=()
  for each in "${dlls[@]}"; do script+=(load "$each"); done
  script+=(write "${dlls[0]}" 1 unload "${dlls[0]}" read "${dlls[1]}" call "${dlls[2]}" set_nine)
  for each in "${dlls[@]:1}"; do script+=(read "$each" unload "$each"); done
  expect_output "1;9;9;9;9;" ./loader.exe "${script[@]}"
done

expect_status 0 ./loader.exe load static.dll write static.dll 5 load shared.dll read shared.dll \
  call shared.dll preload read shared.dll
expect_text out "0;0;5;"
expect_text err "shared.dll was loaded after 'steps' (steps.cuh:4) was written"
expect_text err "call cuconst::preload()"

# This file is linked first, and knows nothing of cuconst.
cat >early.cu <<'SOURCE'
#include <stdio.h>
extern "C" int second();
extern "C" int write_steps(int);
static struct both_ends {
  both_ends() { const int status = write_steps(3); printf("%d,%d;", status, status == 0 ? second() : 0); }
  ~both_ends() { printf("%d;", write_steps(4)); }
} object;
SOURCE
echo 'int main() {}' >main.cpp
"${nvcc[@]}" -c early.cu
"${nvcc[@]}" early.o main.cpp part.o other/second.o "${one_file[@]}" -o app.exe
expect_output "0,3;0;" ./app.exe

# In a DLL the same object is refused, with cudaErrorIllegalState. But a write while the process exits is no error.
"${nvcc[@]}" -shared early.o part.o other/second.o "${one_file[@]}" -o early.dll
expect_status 0 ./loader.exe load early.dll
expect_text out "401,0;0;"
expect_text err "move this call out of DllMain and the DLL's static objects"
