#!/usr/bin/env bash
# `cuconst fix` cures variables with external linkage, and changes their specifiers only where those are in the way.
#
# usage: linkage.sh separable|two-libraries|repeated|clang
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
library=(-L../lib -lcuconst_static -optf ../link.flags -Xnvlink --ignore-host-info)
mkdir sources

# With -rdc turned on, a header's variables are defined twice, and the build leaves only objects.
separable() {
  printf '%s\n' '#pragma once' '__device__ int* arena;' '__constant__ int steps[2] = {1, 2};' '__device__ int count;' >sources/arena.cuh
  printf '%s\n' '#include "arena.cuh"' 'void open_arena(int* room) { cudaMemcpyToSymbol(arena, &room, sizeof room); }' \
    '__global__ void step() { atomicAdd(&count, 1); }' 'void run() { step<<<1, 1>>>(); }' >sources/arena.cu
  printf '%s\n' '#include "arena.cuh"' '__global__ void peek() { *arena = steps[atomicAdd(&count, 1)]; }' 'void open_arena(int*), run();' \
    'int main() { open_arena(nullptr); run(); peek<<<1, 1>>>(); }' >sources/main.cu
  enter_project sources/*
  mkdir bin
  cuda -g -dc arena.cu main.cu -odir bin
  ar rc bin/libarena.a bin/arena.o
  expect_status 1 "$CUCONST" fix --apply bin
  expect_text err "declare it extern and define it in one file"
  grep -v include arena.cuh | diff - <(printf '%s\n' '#pragma once' 'static __device__ int* arena;' 'CUCONST_SHARE(arena);' \
    'static __constant__ int steps[2] = {1, 2};' '__device__ int count;') || fail "another edit was made"
  expect_status 0 "$CUCONST" fix --ignore count bin
  expect_text err "nothing more to change"

  sed -i 's/^__device__ int count/extern &/' arena.cuh
  echo '__device__ int count;' >>arena.cu
  cuda -g -rdc=true -I../include arena.cu main.cu "${library[@]}" -o bin/app
  expect_cured bin/app
}

# Each of two libraries has the definition of one extern, and so its own copy.
two-libraries() {
  printf '%s\n' '#pragma once' 'extern __constant__ int level;' >sources/level.cuh
  printf '%s\n' '#include "level.cuh"' '__constant__ int level;' >sources/level.cu
  printf '%s\n' '#include "level.cuh"' '__attribute__((visibility("default"))) void set(int to) { cudaMemcpyToSymbol(level, &to, 4); }' >sources/near.cu
  printf '%s\n' '#include "level.cuh"' '__global__ void use(int* out) { *out = level; }' \
    '__attribute__((visibility("default"))) void look(int* out) { use<<<1, 1>>>(out); }' >sources/far.cu
  printf '%s\n' 'void set(int), look(int*);' 'int main() { set(7); look(nullptr); }' >sources/main.cpp
  enter_project sources/*
  mkdir bin
  build() {
    local each
    for each in near far; do
      cuda -g -rdc=true -shared -Xcompiler -fPIC,-fvisibility=hidden -Xlinker -Bsymbolic "$each.cu" level.cu "$@" -o "bin/lib$each.so"
    done
    "$CXX" main.cpp -Lbin -lnear -lfar -Wl,-rpath,"$PWD/bin" -o bin/app
  }
  build
  apply_twice bin/app
  expect_text level.cuh "CUCONST_SHARE(level);"
  build -I../include "${library[@]}"
  cuda -I../include -c far.cu -o bin/whole.o  # a file without -rdc can still include the header
  expect_cured bin/app
}

# A file that is not CUDA may repeat an extern, by its header or by a line of its own.
repeated() {
  printf '%s\n' '#include <cuda_runtime.h>' 'extern __constant__ int gain;' >sources/gain.cuh
  printf '%s\n' '#pragma once' 'extern __constant__ int bias;' >sources/bias.cuh
  printf '%s\n' '__constant__ int gain;' 'void set(int to) { cudaMemcpyToSymbol(gain, &to, 4); }' \
    '__constant__ int bias;' 'void shift(int to) { cudaMemcpyToSymbol(bias, &to, 4); }' >sources/owner.cu
  printf '%s\n' '#include "gain.cuh"' '#include "bias.cuh"' '__global__ void use(int* out) { *out = gain + bias; }' \
    'void set(int), shift(int);' 'int main() { set(7); shift(1); use<<<1, 1>>>(nullptr); }' >sources/main.cu
  printf '%s\n' '#include "gain.cuh"' '#include "gain.cuh"' 'extern int bias;' '#include "bias.cuh"' >sources/host.cpp
  enter_project sources/*
  mkdir bin
  cuda -g owner.cu main.cu host.cpp -o bin/app
  expect_status 1 "$CUCONST" fix --apply bin/app
  expect_text err "'bias' is not shared, because it must be static, and host.cpp:3 declares it too"
  expect_text err "shared 'gain', as a static"
  cuda -g -I../include owner.cu main.cu host.cpp -L../lib -lcuconst_static -optf ../link.flags -o bin/app
  expect_cured --ignore bias bin/app
}

# clang registers an inline variable or a template only where the host names it. The macro is all that these need.
# It is built without CUDA's headers, since each clang knows only some toolkits.
clang() {
  command -v clang++ >/dev/null || skip "no clang++"
  cat >sources/world.cuh <<'END'
extern "C" int cudaMemcpyToSymbol(const void*, const void*, unsigned long, unsigned long, int);
extern "C" int cudaConfigureCall(int, int), cudaSetupArgument(const void*, unsigned long, unsigned long), cudaLaunch(const void*);
#define __constant__ __attribute__((constant))
inline __constant__ int level;
template <class Type> __constant__ Type factor;
__constant__ int plain;
END
  printf '%s\n' '#include "world.cuh"' '#define UPLOAD(name) cudaMemcpyToSymbol(&name, &value, 4, 0, 1)' \
    'void write(int value) { UPLOAD(level); UPLOAD(factor<int>); UPLOAD(plain); }' >sources/near.cu
  printf '%s\n' '#include "world.cuh"' '__attribute__((global)) void far(int* out) { *out = level + factor<int> + plain; }' >sources/far.cu
  enter_project sources/*
  mkdir bin
  local file compile
  for file in near far; do
    compile=(command clang++ -std=c++17 -w -nocudainc -nocudalib --cuda-path=/nowhere --cuda-gpu-arch=sm_75 "$file.cu")
    "${compile[@]}" -O2 --cuda-device-only -Xclang -target-feature -Xclang +ptx63 -S -o "bin/$file.ptx"
    "$NVCC" -gencode arch=compute_75,code=compute_75 -fatbin "bin/$file.ptx" -odir bin
    "${compile[@]}" -g --cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang "bin/$file.fatbin" -c -o "bin/$file.o"
  done
  apply_twice bin/near.o bin/far.o
  for file in level 'factor<int>' plain; do expect_text world.cuh "CUCONST_SHARE($file);"; done
  expect_no_text world.cuh static
}

"$1"
