#!/bin/bash
# build.sh WAY RECORD: gets cuconst as a user would, builds the examples outside the checkout, and sees that they
# start. With a GPU it keeps them for run.sh, and writes where they are to the file RECORD.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
record=$2
rm -f "$record"
cp -r "$CUCONST_SOURCE/examples" .
export CUDACXX=$NVCC

need() { for program; do command -v "$program" >/dev/null || skip "no $program"; done; }

build_with_cmake() {
  expect_status 0 cmake -S "$1" -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}" \
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$work/bin"
  expect_status 0 cmake --build build
  if grep '"command".*/examples/.*\.c[up]*"' build/compile_commands.json | grep -e ' -W' -e visibility; then
    fail "our flags reached the user's files"
  fi
}

build_with_prefix() {
  build_with_cmake examples "-DCMAKE_PREFIX_PATH=$1"
  [[ ! -x $CUCONST ]] || expect_status 0 "$1/bin/cuconst" link-flags
  [[ ! -x $CUCONST ]] || expect_status 0 "$1/bin/cuconst" check --werror bin/manager
}

install_and_move() {
  expect_status 0 cmake --install "$CUCONST_BUILD" --prefix "$work/first"
  mv first "$1"
}

# The project takes cuconst with the given lines, from a repository of the present sources.
embed() {
  need git
  mkdir upstream project
  cp -r "$CUCONST_SOURCE"/{CMakeLists.txt,*.md,*.flags,cuconst.cpp,cmake,docs,include,src,tests} upstream
  git -C upstream init -qb main
  git -C upstream add .
  git -C upstream -c user.name=test -c user.email=test@example.com commit -qm sources
  git clone -q "file://$work/upstream" project/cuconst
  mv examples project
  echo 'int main() {}' >project/main.cu
  printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(user LANGUAGES CUDA)' 'include(CTest)' "$@" \
    'add_subdirectory(examples)' 'add_executable(cuda_alone main.cu)' 'target_link_libraries(cuda_alone cuconst::cuconst)' \
    'install(TARGETS manager)' \
    >project/CMakeLists.txt
  build_with_cmake project -DCMAKE_BUILD_TYPE=Debug
  if grep -iE 'gtest|zydis|libelf|cli11' build/CMakeCache.txt; then fail "it was asked for more than the toolkit"; fi
  expect_status 0 ctest --test-dir build -N
  expect_text out "Total Tests: 0"
  [[ $(find build -name 'libcuconst*' -printf %f) == libcuconst_static.a ]] || fail "it built: $(find build -name 'libcuconst*')"
  expect_status 0 cmake --install build --prefix installed
  [[ $(find installed -type f) == installed/bin/manager ]] || fail "it installed: $(find installed -type f)"
  CUDA_VISIBLE_DEVICES='' expect_status 1 installed/bin/manager
  expect_text out "no GPU"
}

package() { expect_status 0 cpack --config "$CUCONST_BUILD/CPackConfig.cmake" -G "$1" -B packages; }

case $1 in
find_package)
  install_and_move "moved tree"
  # The parts that the examples do not use, in a project that has CUDA as its only language.
  mkdir project
  cat >project/CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CUDA)
find_package(cuconst 0.1 REQUIRED)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
file(WRITE "${CMAKE_BINARY_DIR}/main.cu" "#include <cuconst/declare.hpp>\nCUCONST(int, count);\nint main() {}\n")
add_executable(app main.cu)
target_link_libraries(app cuconst::cuconst_static)
add_executable(repaired main.cu)
target_link_libraries(repaired cuconst::cuconst)
cuconst_repair(repaired SHARE count missing)
PROJECT
  expect_status 0 cmake -S project -B parts "-DCMAKE_PREFIX_PATH=$work/moved tree"
  expect_status 0 cmake --build parts --verbose
  expect_text out "--ignore-host-info"
  expect_status 0 parts/app
  expect_status 0 parts/repaired
  expect_text err "'missing' was to be shared"
  expect_no_text err "'count'"
  build_with_prefix "$work/moved tree"
  ;;
fetch_content)
  embed 'include(FetchContent)' "FetchContent_Declare(cuconst GIT_REPOSITORY file://$work/upstream GIT_TAG main)" \
    'FetchContent_MakeAvailable(cuconst)'
  ;;
add_subdirectory)
  embed 'add_subdirectory(cuconst)'
  ;;
makefile)
  need make pkg-config
  install_and_move moved
  PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name cuconst.pc)") \
    expect_status 0 make -f examples/Makefile "NVCC='$NVCC'"
  ;;
deb)
  need dpkg-deb dpkg-shlibdeps file
  package DEB
  dpkg-deb --field packages/libcuconst1_*.deb Depends >depends
  expect_text depends libstdc++
  expect_no_text depends elf
  dpkg-deb --contents packages/libcuconst1_*.deb >contents
  expect_text contents libcuconst.so.1
  expect_no_text contents include
  dpkg-deb --field packages/libcuconst-dev_*.deb Depends >depends
  expect_text depends libcuconst1
  for file in packages/*.deb; do dpkg-deb --extract "$file" root; done
  build_with_prefix "$work/root/usr"
  ;;
tarball)
  package TGZ
  mkdir unpacked
  tar -xf packages/*.tar.gz -C unpacked --strip-components 1
  build_with_prefix "$work/unpacked"
  ;;
esac

for program in manager pass_target matrix aligned_struct by_name; do
  CUDA_VISIBLE_DEVICES='' expect_status 1 "bin/$program"
  expect_text out "no GPU"
done
if have_gpu; then
  trap - EXIT
  echo "$work" >"$record"
fi
