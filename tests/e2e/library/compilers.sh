#!/bin/bash
# g++, nvcc and each clang arrive at one name: in an inline namespace, for a template, and with no exceptions or RTTI. A
# program starts without a driver, and its first write says what is missing.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
command -v clang++ >/dev/null || skip "no clang"

cat >shared.cuh <<'SOURCE'
#include <cuda_runtime_api.h>
#include <cuconst/declare.hpp>
namespace sim { inline namespace v2 { namespace grid { CUCONST(int[SIZE], cells); } } }
enum class mode { fast, exact };
template <class T, size_t N, mode How = mode::exact> static __constant__ T taps[N];
CUCONST_SHARE(taps<long, 4>);
CUCONST_SHARE(taps<double, 4>);
SOURCE
echo '#include "shared.cuh"' >other.cu
cat >main.cpp <<'SOURCE'
#include <cstdio>
#include <cuconst/cuconst.hpp>
#include "shared.cuh"
int main(int count, char**) try {
  if (count > 2) cuconst::find("activate");
  if (count > 1) cuconst::set(sim::grid::cells, {1});
  // If the files held two variables, the name would be ambiguous or one of them would lack it.
  for (const char* name : {"sim::v2::grid::cells", "taps<long, 4>", "taps<double,4>"}) std::printf("%zu;", cuconst::find(name).size());
} catch (const cuconst::error& problem) { std::puts(problem.what()); return 1; }
SOURCE
"${nvcc[@]}" -DSIZE=3 -c main.cpp
link() { "$@" main.o -o app -L lib -lcuconst_stub -lcuconst @link.flags "-Wl,-rpath=$work/lib" -L "$CUDA_INCLUDE/../lib64" -L "$CUDA_INCLUDE/../lib" -lcudart_static; }

# Sizes that differ are an error only between copies of one variable.
expect_joined() {
  link "$@"
  expect_status 1 ./app
  grep -qE "'sim::v2::grid::cells' is 1[26] bytes in \S+ and 1[26] in" out || fail "$*: $(cat out err)"
}

bare=(-fno-exceptions -fno-rtti -x c++ other.cu -c)
for clang in clang++ $(compgen -c clang++- | sort -u); do
  optimise=(-O2)
  if linker=$(command -v "ld.lld${clang#clang++}"); then optimise+=(-flto); fi
  "$clang" "${host_flags[@]}" -DSIZE=4 "${optimise[@]}" "${bare[@]}"
  expect_joined "$clang" "${optimise[@]}" "--ld-path=${linker:-ld}" other.o
  "$clang" "${host_flags[@]}" -DSIZE=3 "${bare[@]}"
  link "$CXX" other.o
  expect_output "12;32;32;" ./app
done
"${nvcc[@]}" -ccbin clang++ -DSIZE=4 -O2 -c other.cu
expect_joined "$CXX" other.o

"${nvcc[@]}" -DSIZE=3 -c other.cu
link "$CXX" other.o
expect_output "12;32;32;" ./app
CUDA_VISIBLE_DEVICES='' expect_status 1 ./app write
grep -qE "no CUDA driver|finds no device" out || fail "the message is: $(cat out)"

# A device function's address is good in one module only.
echo 'typedef float (*activation)(float); CUCONST(activation, activate);' >>shared.cuh
"${nvcc[@]}" -DSIZE=3 -c other.cu
link "$CXX" other.o
expect_output "12;32;32;" ./app
link "$CXX" other.o other.o
expect_status 1 ./app look up
expect_text out "'activate' (shared.cuh:8) points to a function"
