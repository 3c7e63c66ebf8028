#!/bin/bash
# linkers.sh MACHINE: every linker takes link.flags, also with debug information, under LTO and in a shared library. A link without them
# fails, and names them.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$1"

cat >main.c <<'SOURCE'
#include <cuda_runtime_api.h>
#include <stdio.h>
int read_steps(void), second(void);
int main(void) {
  const int value = 7;
  const int status = cudaMemcpyToSymbol("steps", &value, sizeof value, 0, cudaMemcpyHostToDevice);
  printf("%d %d %d", status, read_steps(), second());
}
SOURCE
"${nvcc[@]}" -c "$here/programs/part.cu" -o first.o -g -O2
"${nvcc[@]}" -c "$here/programs/part.cu" -o second.o -DREADER=second
cc -c -O2 -fPIC -flto -ffat-lto-objects -isystem "$CUDA_INCLUDE" main.c
ar rcs libprebuilt.a main.o

if [[ $1 == fake ]]; then
  runtimes=("-L fake -lcudart_static -Wl,--no-as-needed,--disable-new-dtags,-rpath=$work/fake -lcuda")
else
  toolkit=$(dirname "$(find -H "$CUDA_INCLUDE"/../lib* -name libcudart.so -print -quit)")
  runtimes=("-L $toolkit -lcudart_static" "-L $toolkit -lcudart -Wl,-rpath=$toolkit")
fi
flags=@$CUCONST_SOURCE/link.flags
for linker in bfd gold lld mold; do
  command -v "ld.$linker" >/dev/null || { [[ $1 == gpu ]] && continue; } || skip "no $linker"
  link=("$CXX" "-fuse-ld=$linker" '-Wl,--as-needed,--gc-sections')
  [[ $linker != lld ]] || link+=(-fno-lto) # it cannot read GCC's
  for each in "${runtimes[@]}"; do
    read -ra runtime <<<"$each"
    "${link[@]}" first.o second.o libprebuilt.a cuconst.o "$flags" "${runtime[@]}" -o app
    expect_output "0 7 7" ./app
    "${link[@]}" -shared second.o cuconst.o "$flags" "${runtime[@]}" -o libsecond.so
    "${link[@]}" first.o main.o -L . -lsecond -L lib -lcuconst_stub -lcuconst "$flags" "${runtime[@]}" "-Wl,-rpath=$work:$work/lib" -o app
    expect_output "0 7 7" ./app
  done
  for kind in -shared -pie; do
    expect_status 1 "${link[@]}" $kind first.o second.o main.o cuconst.o "${runtime[@]}" -o app
    expect_text err cuconst_needs_link_flags__add_that_file
  done
done

# With the library's own code in the same optimisation as the calls.
"$CXX" "${host_flags[@]}" -g -O1 -flto=auto first.o second.o main.o "$CUCONST_SOURCE/cuconst.cpp" "$flags" "${runtime[@]}" -o app
expect_output "0 7 7" ./app

# A program and a library that have no CUDA runtime at all.
printf '#include <cuconst/cuconst.hpp>\nCUCONST(int, alone);\nint size() { return cuconst::find("alone").size(); }\n' >alone.cpp
echo 'int size(); int main() { return size(); }' >user.cpp
"$CXX" "${host_flags[@]}" -c -fPIC alone.cpp user.cpp
for linker in bfd gold lld mold; do
  command -v "ld.$linker" >/dev/null || continue
  "$CXX" "-fuse-ld=$linker" -shared -Wl,--no-undefined alone.o cuconst.o "$flags" -o libalone.so
  "$CXX" "-fuse-ld=$linker" user.o ./libalone.so -o app
  expect_status 4 ./app
  "$CXX" "-fuse-ld=$linker" user.o alone.o cuconst.o "$flags" -o app
  expect_status 4 ./app
done
