#!/bin/bash
# A program can link the library statically, and says so loudly if a plug-in then brings a second registry.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"

cat >main.cpp <<'SOURCE'
#include <dlfcn.h>
#include <cstdio>
#include <cuconst/cuconst.hpp>
CUCONST(int, count);
int main(int, char** arguments) try {
  if (arguments[1] != nullptr && dlopen(arguments[1], RTLD_NOW) == nullptr) return 3;
  std::printf("%zu bytes\n", cuconst::find("count").size());
} catch (const cuconst::error& problem) {
  std::puts(problem.what());
  return 1;
}
SOURCE
printf '#include <cuconst/declare.hpp>\nCUCONST(int, count);\n' >plugin.cpp
static=(lib/libcuconst_static.a -ldl -pthread "-Wl,--gc-sections")
"$CXX" "${host_flags[@]}" main.cpp -o app "${static[@]}"
"$CXX" "${host_flags[@]}" -fPIC -shared plugin.cpp -o static.so "${static[@]}"
"$CXX" "${host_flags[@]}" -fPIC -shared plugin.cpp -o shared.so "${libraries[@]}"

readelf -d app >dynamic
expect_no_text dynamic cuconst
expect_status 0 ./app
expect_text out "4 bytes"
for plugin in ./static.so ./shared.so; do
  expect_status 1 ./app "$plugin"
  expect_text err "two cuconst registries"
  expect_text out "two cuconst registries"
done
