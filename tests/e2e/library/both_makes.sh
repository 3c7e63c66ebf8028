#!/bin/bash
# both_makes.sh CUDA_INCLUDE: a library for HIP and one for CUDA in one process leave each other alone, though their
# symbols are all visible. Nor does the version of the one matter to the other.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine fake

# If this were taken for HIP's `steps`, their sizes would clash.
cat >steps.cuh <<'SOURCE'
#include <cuconst/cuconst.hpp>
CUCONST(double[2], steps);
extern "C" int size_for_cuda() { return cuconst::find("steps").size(); }
SOURCE
cat >main.cpp <<'SOURCE'
#include <cstdio>
extern "C" int read_steps(), write_steps(int), size_for_cuda();
int main() {
  write_steps(3);
  std::printf("%d %d", read_steps(), size_for_cuda());
}
SOURCE
"$CXX" -std=c++17 -I include -isystem "$1" -shared -fPIC -x c++ steps.cuh "$CUCONST_SOURCE/cuconst.cpp" "@$CUCONST_SOURCE/link.flags" -o libcuda_side.so
"${nvcc[@]}" -shared "$here/programs/part.cu" "${one_file[@]}" -o libhip_side.so
"$CXX" "${host_flags[@]}" main.cpp -o app -L . -Wl,--no-as-needed -lcuda_side -lhip_side "-Wl,-rpath=$work"
expect_output "3 16" ./app

build_loader
"$CXX" -shared -fPIC "$here/programs/other_engine.cpp" -o old.so
expect_output "4;" ./loader load ./old.so load ./libhip_side.so write ./libhip_side.so 4 read ./libhip_side.so
