# shellcheck shell=bash
# What the library's end-to-end scripts start with: the flags that a user would get from pkg-config.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc

# nvcc breaks linker arguments at spaces, so reach the build through links.
ln -s "$CUCONST_LIB_DIR" lib
ln -s "$CUCONST_SOURCE/include" include
# shellcheck disable=SC2034
{
  here=$CUCONST_SOURCE/tests/e2e/library
  nvcc=("$NVCC" -std=c++17 -I include)
  host_flags=(-std=c++17 -I include -isystem "$CUDA_INCLUDE")
  libraries=(-L lib -lcuconst -lcuconst_stub -Xlinker "-rpath=$work/lib")
}
