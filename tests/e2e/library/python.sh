#!/bin/bash
# Two Python extension modules share a constant. A third has a `params` in a header of its own, and keeps it.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
need_gpu
headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))') || skip "no Python"
[[ -f $headers/Python.h ]] || skip "no Python headers"

echo 'CUCONST(long, params);' >ours.cuh
echo 'CUCONST(short, params);' >theirs.cuh
build() {
  "${nvcc[@]}" -arch=native -shared -Xcompiler -fPIC,-fvisibility=hidden -I . -I "$headers" -DNAME="$1" \
    -DHEADER="\"$2\"" "$here/python/extension.cu" -o "$1.so" "${libraries[@]}"
}
build solver ours.cuh
build viewer ours.cuh
build stranger theirs.cuh

expect_status 0 python3 -c '
import solver, stranger
solver.write(3)
stranger.write(9)
import viewer
print(solver.read(), viewer.read(), stranger.read())
viewer.write(4)
print(solver.read(), viewer.read(), stranger.read())'
[[ $(cat out) == $'3 3 9\n4 4 9' ]] || fail "they read: $(cat out)"
