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
  library=cuconst driver=cuda flags_file=link.flags
  # The sources have CUDA's names, which that folder's header translates.
  if [[ ${GPU:-} == HIP ]]; then
    library=cuconst_hip driver=amdhip64 flags_file=link-hip.flags
    nvcc+=(-I "$CUCONST_SOURCE/tests/platforms/hip")
    host_flags=(-std=c++17 -I include -I "$CUCONST_SOURCE/tests/platforms/hip" -D__HIP_PLATFORM_AMD__)
  fi
  ln -s "$CUCONST_SOURCE/$flags_file" .
  one_file=(cuconst.o -optf "$flags_file")
  libraries=(-L lib "-l${library}_stub" "-l$library" -Xlinker "-rpath=$work/lib" -optf "$flags_file")
}

# A program with no cuconst of its own, which loads plug-ins and does what its arguments say.
build_loader() { "$CXX" -std=c++17 -I "$CUCONST_SOURCE/tests" "$here/programs/loader.cpp" -o loader; }

# use_machine fake|gpu [NVCC FLAGS...]: from here on, nvcc builds programs for that machine.
use_machine() {
  nvcc+=(-I "$here" -Xcompiler -fPIC "${@:2}")
  if [[ $1 == gpu ]]; then
    need_gpu
    nvcc+=(-arch=native)
  else
    ln -s "$CUCONST_BUILD/tests/fake" fake
    nvcc+=(-L fake -Xlinker "--no-as-needed,--disable-new-dtags,-rpath=$work/fake" "-l$driver")
  fi
  # cuconst.cpp, compiled once for all the tests.
  cp "$(cat "$CUCONST_BUILD/tests/gpu/one_file.txt")" cuconst.o
}

# expect_output TEXT COMMAND...: it prints just that, and nothing on standard error.
expect_output() {
  expect_status 0 "${@:2}"
  [[ $(cat out) == "$1" && ! -s err ]] || fail "not '$1' from ${*:2}:"$'\n'"$(cat out err)"
}
