#!/usr/bin/env bash
# One -rdc object is linked into a library and into its user, as CMake does with a PUBLIC object library.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
cat >atlas.cu <<'CODE'
__device__ int atlas;
void load(int value) { cudaMemcpyToSymbol(atlas, &value, sizeof value); }
CODE
cat >track.cu <<'CODE'
extern __device__ int atlas;
static __global__ void track_kernel(int* out) { *out = atlas; }
void track() { track_kernel<<<1, 1>>>(nullptr); }
CODE
echo 'void load(int), track(); int main() { load(1), track(); }' >main.cpp
cuda -g -rdc=true -Xcompiler -fPIC -c atlas.cu track.cu main.cpp
library() { cuda -shared -cudart shared atlas.o track.o "$@" -o libengine.so; }
program() { cuda -cudart shared main.o "$@" -L. -lengine -Xlinker "-rpath=$work" -o app; }
expect_linked_once() { check_json app && expect_json 'all(.findings[]; .rule != "linked-twice") and .unjudged == []'; }

library
program
expect_linked_once
expect_json '.findings == []'

program atlas.o
for _ in built stripped; do
  check_json app
  expect_json '[.findings[] | select(.rule == "linked-twice") | .severity] == ["error"]'
  expect_status 1 "$CUCONST" check app
  expect_text out "is linked into app and libengine.so, so app registers it twice and the device code of libengine.so is never"
  expect_text out ">>> every launch of track_kernel in"
  # Sharing is no cure.
  expect_no_text out "cuconst fix"
  strip app libengine.so
done

# A library that binds its own functions registers its own objects.
library -Xlinker -Bsymbolic
expect_linked_once
echo '{ global: _Z*; local: *; };' >exports
library -Xlinker --version-script=exports
expect_linked_once
