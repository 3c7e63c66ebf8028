#!/usr/bin/env bash
# The report names `cuconst fix` once, with a command that cures when pasted, and asks for no step that is done.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
use_library
echo 'static __constant__ int gain, own;' >world.cuh
cat >main.cu <<'CODE'
#include "world.cuh"
void launch();
int main(int value, char**) { cudaMemcpyToSymbol(gain, &value, 4), cudaMemcpyToSymbol(own, &value, 4), launch(); }
CODE
cat >far.cu <<'CODE'
#include "world.cuh"
static __global__ void far(int* out) { *out = gain + own; }
void launch() { far<<<1, 1>>>(nullptr); }
CODE
cuda -g main.cu far.cu -o app
mv app "my app"

expect_status 1 "$CUCONST" check --ignore 'ow?' "my app"
[[ $(grep -c "cuconst fix" out) == 1 ]] || fail "cuconst fix is not named once: $(cat out)"
command="cuconst fix --apply --ignore 'ow?' 'my app'"
expect_text out "note: to share 'gain' without editing by hand, run: $command"
check_json --ignore 'ow?' "my app"
[[ $(jq -r .fix_command out) == "$command" ]] || fail "the JSON has another command: $(cat out)"

strip --strip-debug -o stripped "my app"
expect_status 1 "$CUCONST" check --werror stripped
expect_text out "rebuild with -g and run: cuconst fix"

PATH=$(dirname "$CUCONST"):$PATH expect_status 0 bash -c "$command"
cuda -std=c++17 -g -Iinclude main.cu far.cu "${shared_library[@]}" -o app
check_json app
expect_findings "split error own"
# The header has the #include by now, and the build has the library.
expect_json '.findings[0].fix | split("; or ")[0] == "add CUCONST_SHARE(own); after its declaration"'
check_json --ignore own app
expect_json '.findings == [] and .fix_command == null'
