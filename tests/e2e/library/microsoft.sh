#!/bin/bash
# The macros in Microsoft's dialect: each form gives the right name through nvcc.exe and through clang-cl, and passes
# both of Microsoft's preprocessors, as nvcc's front end imitates them.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine fake

cat >forms.cuh <<'SOURCE'
#include <cuconst/declare.hpp>
#ifndef MORE
#define MORE
#endif
struct Pair { int first, second; MORE };
namespace sim { inline namespace v2 { namespace sim {
CUCONST(Pair[2], pairs, {{1, 2}, {3, 4}});
CUCONST(int, valued, 7);
CUCONST_DEVICE(double, bare);
template <class T, int N> static CUCONST_DETAIL_CONSTANT T taps[N];
CUCONST_SHARE(taps<long long, 4>);
} } }
SOURCE
cat >main.cpp <<'SOURCE'
#include <cstdio>
#include <cuconst/cuconst.hpp>
#include "forms.cuh"
// If the compilers disagreed on a name, there would be two variables, and this one would have no device memory.
int main() {
  void* address = nullptr;
  using namespace sim::sim;
  std::printf("%d%d%d%d", cudaGetSymbolAddress(&address, pairs), cudaGetSymbolAddress(&address, valued),
              cudaGetSymbolAddress(&address, bare), cudaGetSymbolAddress(&address, taps<long long, 4>));
}
SOURCE
echo '#include "forms.cuh"' >device.cu
"${nvcc[@]}" -c main.cpp device.cu
"${nvcc[@]}" main.o device.o "${one_file[@]}" -o app.exe
expect_output 0000 ./app.exe

# Sizes that differ are an error only between copies of one variable.
clang-cl-19 --target=x86_64-pc-windows-msvc /W4 /WX /GS- /Zl /Iinclude '/DMORE=int third = 0;' /c /Tpdevice.cu /Fohost.o
"${nvcc[@]}" main.o device.o host.o "${one_file[@]}" -o app.exe
expect_status 0 ./app.exe
expect_text out 13000
grep -qE "'sim::v2::sim::pairs' is (16|24) bytes in" err || fail "it said: $(cat err)"

mkdir c
echo 'typedef unsigned long long size_t;' >c/stddef.h
# The front end expands macros, but knows no `defined` and has no macros of its own. So clang-cl reads the header,
# keeping its definitions, and each line gets a number.
clang-cl-19 --target=x86_64-pc-windows-msvc /std:c++17 /EP /clang:-dD /clang:-nostdinc -U__clang__ /Iinclude /Ic \
  /Tpinclude/cuconst/declare.hpp | awk '!/^#/ || /^#pragma section|^#define CUCONST/' >header
awk '!/^#/ { print "#undef __COUNTER__\n#define __COUNTER__", NR; print }' forms.cuh >forms

# front_end IS_TRADITIONAL [FLAGS...]
front_end() {
  cat >whole.cu <<SOURCE
#define __FILE__ "forms.cuh"
#define __LINE__ 1
#define MORE
$(cat header forms)
static_assert(sizeof sim::sim::pairs == 16 && sizeof sim::sim::valued == 4 && sizeof sim::sim::bare == 8);
#define SECOND(first, second, ...) second
#define PASS_ON(...) SECOND(__VA_ARGS__, 1, ~)
static_assert(PASS_ON(~, 0) == $1, "the other preprocessor is at work");
SOURCE
  "$EMULATOR" "$CUDA_INCLUDE/../bin/cudafe++.exe" --ms_c++17 --microsoft_version=1939 --msvc_target_version=1939 --m64 \
    --parse_templates --gen_c_file_name x.cpp --stub_file_name x.c --gen_module_id_file --module_id_file_name x.id \
    "${@:2}" whole.cu
}
expect_status 0 front_end 1
expect_status 0 front_end 0 --ms_std_preprocessor

# The library itself and its typed interface, as far as the compiler's checks go.
strict=(--target=x86_64-pc-windows-msvc /std:c++17 /permissive- /EHsc /Zs /W4 /WX /X /clang:-nobuiltininc /Iinclude
  "/FI$CUCONST_SOURCE/tests/platforms/windows/for_libcxx.h" /imsvc/usr/lib/llvm-19/include/c++/v1
  /imsvc/usr/include/wine/wine/{msvcrt,windows} "/imsvc$CUDA_INCLUDE")
clang-cl-19 "${strict[@]}" "/FI$CUCONST_SOURCE/tests/platforms/windows/like_sdl.h" /DCUCONST_DETAIL_BUILDS_DLL \
  -- "$CUCONST_SOURCE/cuconst.cpp"
clang-cl-19 "${strict[@]}" -- "$here/spellings/host.cpp" "$here/lifetime/main.cpp" "$CUCONST_SOURCE/tests/platforms/consumer/main.cpp"
