#!/bin/bash
# recipes.sh RECIPE: builds project/ with the manual's own text, and runs what that installs on the fake runtime.
# CPM_FILE may name the real CPM.cmake.
# shellcheck source=tests/e2e/package/lib.sh
. "$CUCONST_SOURCE/tests/e2e/package/lib.sh"
use_fake
mkdir project
cd project
cp "$here"/project/* .
echo "#include \"$CUCONST_SOURCE/tests/e2e/library/reader.cuh\"" >reader.cuh
# shellcheck disable=SC2016
sed -n '/^```diff/,/^```/s/^[ +]//p' "$CUCONST_SOURCE/README.md" >world.cuh

expect_right() {
  expect_status 0 "$@"
  [[ $(cat out) == 9.5 && ! -s err ]] || fail "the kernel of $* read: $(cat out err)"
}

# cmake_project: the lines on standard input, in a project that has CUDA as its only language.
cmake_project() {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(user LANGUAGES CUDA)' 'include(CTest)' >CMakeLists.txt
  sed "s|/path/to/cuconst|$work/upstream|" >>CMakeLists.txt
}
app='add_executable(app main.cu kernels.cu)
install(TARGETS app)'
link_app='target_link_libraries(app PRIVATE cuconst::cuconst)'

# Unoptimised, which halves the library's compile time.
cmake_install() {
  expect_status 0 cmake -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_{CXX,CUDA}_FLAGS_DEBUG= -DCMAKE_CUDA_ARCHITECTURES=90-real \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON "-DCMAKE_INSTALL_PREFIX=$PWD/installed" "$@"
  expect_status 0 cmake --build build --verbose --target install
  if grep '"command".*/main\.cu' build/compile_commands.json | grep -e ' -W' -e visibility; then
    fail "our flags reached the user's files"
  fi
}

expect_only_the_library() {
  if grep -iE 'gtest|zydis|libelf|cli11' build/CMakeCache.txt; then fail "it was asked for more than the toolkit"; fi
  expect_status 0 ctest --test-dir build -N
  expect_text out "Total Tests: 0"
  [[ $(find build -name 'libcuconst*' -printf %f) == libcuconst_static.a ]] || fail "it built: $(find build -name 'libcuconst*')"
  [[ $(find installed -type f) == installed/bin/app ]] || fail "it installed: $(find installed -type f)"
}

# Imports the module from its wheel, after the project is gone.
expect_right_wheel() {
  expect_status 0 python3 -m pip install --no-index --target "$work/site" dist/sim-*.whl
  cd "$work/site"
  rm -r "$work/project"
  expect_right python3 -c 'import sim; print(sim.gravity_after_writing(9.5))'
}

case $1 in
make)
  need make
  copy_repository cuconst
  snippet make >Makefile
  expect_status 0 make
  expect_right ./app
  touch kernels.cu
  expect_status 0 make --dry-run
  expect_text out kernels.cu
  expect_no_text out cuconst.cpp
  ;;
add-subdirectory)
  copy_repository cuconst
  { echo "$app" && snippet add-subdirectory; } | cmake_project
  cmake_install
  expect_only_the_library
  expect_right installed/bin/app
  ;;
fetch-content)
  make_upstream
  { snippet fetch-content && echo "$app" && echo "$link_app"; } | cmake_project
  cmake_install
  expect_only_the_library
  expect_right installed/bin/app
  ;;
find-package)
  expect_status 0 cmake --install "$CUCONST_BUILD" --prefix "$work/first"
  mv "$work/first" "$work/moved tree"
  cmake_project <<PROJECT
$(snippet find-package)
$app
$link_app
add_executable(separable main.cu kernels.cu)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(separable cuconst::cuconst_static)
add_executable(repaired main.cu kernels.cu)
target_link_libraries(repaired cuconst::cuconst)
cuconst_repair(repaired SHARE gravity missing)
install(TARGETS separable repaired)
PROJECT
  cmake_install "-DCMAKE_PREFIX_PATH=$work/moved tree"
  expect_text out --ignore-host-info
  expect_right installed/bin/app
  expect_right installed/bin/separable
  expect_status 0 installed/bin/repaired
  expect_text out 9.5
  expect_text err "'missing' was to be shared"
  expect_no_text err "'gravity'"
  ;;
cpm-and-export)
  make_upstream
  cmake_project <<PROJECT
include("${CPM_FILE:-$here/stand_ins/CPM.cmake}")
$(snippet cpm)
add_library(sim STATIC kernels.cu)
$(snippet export)
PROJECT
  cmake_install
  mv installed "$work/sim"
  rm -rf build "$work/upstream" kernels.cu
  printf '%s\n' 'find_package(sim REQUIRED)' "${app/ kernels.cu/}" 'target_link_libraries(app PRIVATE sim::sim)' | cmake_project
  cmake_install "-DCMAKE_PREFIX_PATH=$work/sim"
  expect_right installed/bin/app
  ;;
meson)
  need meson ninja
  copy_repository subprojects/cuconst
  snippet meson >meson.build
  # Its probe of the compiler needs more of the runtime than the fake has.
  NVCC_PREPEND_FLAGS="" CUDACXX=nvcc CUDA_PATH=$(realpath "${NVCC%/*}/..") \
    expect_status 0 meson setup build --buildtype plain --prefix "$PWD/installed"
  expect_status 0 meson install -C build
  [[ $(find installed -type f) == installed/bin/app ]] || fail "it installed: $(find installed -type f)"
  expect_right installed/bin/app
  ;;
wheel)
  copy_repository cuconst
  snippet wheel-project >pyproject.toml
  snippet wheel-cmake >CMakeLists.txt
  CUDAARCHS=90-real SKBUILD_CMAKE_BUILD_TYPE=Debug SKBUILD_CMAKE_DEFINE='CMAKE_CXX_FLAGS_DEBUG=-O0' \
    expect_status 0 python3 -m pip wheel --wheel-dir dist .
  expect_right_wheel
  ;;
setuptools)
  copy_repository cuconst
  snippet setuptools >setup.py
  PYTHONPATH=$here/stand_ins PYTHONDONTWRITEBYTECODE=1 expect_status 0 /usr/bin/python3 setup.py bdist_wheel
  PATH=/usr/bin:$PATH expect_right_wheel
  ;;
sarif)
  [[ -x $CUCONST ]] || skip "the cuconst command was not built"
  PATH=$(dirname "$CUCONST"):$PATH
  unset NVCC_PREPEND_FLAGS LDFLAGS
  snippet sarif >steps.yaml
  use_case split-header-array build
  expect_status 1 bash -c "$(sed -n 's/^- run: //p' steps.yaml)"
  expect_status 0 jq -r '.runs[0].results[] | .ruleId + " " + .locations[0].physicalLocation.artifactLocation.uri' \
    "$(sed -n 's/.*sarif_file: \([^}]*\).*/\1/p' steps.yaml)"
  grep -q '^split .*bias\.cu' out || fail "the report has: $(cat out)"
  ;;
*) fail "there is no recipe $1" ;;
esac
