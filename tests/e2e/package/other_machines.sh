#!/bin/bash
# cuconst, installed or embedded, suits other people's machines: one that has only CMake 3.18, one with Debian's own
# toolkit, and one with ROCm.
# shellcheck source=tests/e2e/lib.sh
. "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
old=$CUCONST_BUILD/cmake-3.18
[[ -d $old ]] || python3 -m pip install --quiet --target "$old" 'cmake==3.18.*' 2>err || skip "pip cannot get CMake 3.18"
old_cmake=$old/cmake/data/bin/cmake

expect_status 0 cmake --install "$CUCONST_BUILD" --prefix "$work/installed"
mkdir project
cp "$CUCONST_SOURCE"/examples/manager/* project
# Under old policies, a static library that links cuconst privately passes on no link options.
cat >project/CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.10)
project(user LANGUAGES CXX CUDA)
if(EMBEDDED)
  add_subdirectory("${EMBEDDED}" cuconst)
else()
  find_package(cuconst REQUIRED)
endif()
add_library(kernels STATIC manager.cu fall.cu glide.cu)
target_link_libraries(kernels PRIVATE cuconst::cuconst)
file(WRITE "${CMAKE_BINARY_DIR}/empty.cpp" "")
foreach(name app repaired)
  add_executable(${name} "${CMAKE_BINARY_DIR}/empty.cpp")
  target_link_libraries(${name} PRIVATE kernels)
endforeach()
cuconst_repair(repaired SHARE absent)
if(TARGET cuconst::tool)
  cuconst_check(app WITH "${CMAKE_COMMAND}")
endif()
PROJECT
for way in "-DCMAKE_PREFIX_PATH=$work/installed" "-DEMBEDDED=$CUCONST_SOURCE"; do
  rm -rf build
  expect_status 0 "$old_cmake" -S project -B build "$way" "-DCMAKE_CUDA_COMPILER=$NVCC" -DCMAKE_CUDA_ARCHITECTURES=90-real \
    -DCMAKE_BUILD_TYPE=None
  expect_status 0 "$old_cmake" --build build
  for program in build/app build/repaired; do
    CUDA_VISIBLE_DEVICES='' expect_status 1 $program
    expect_text out "no GPU"
  done
  expect_text err "'absent' was to be shared"
done

# The installed cuconst.cpp is whole.
expect_status 0 "$CXX" -std=c++17 -I installed/include -isystem "$CUDA_INCLUDE" -E installed/share/cuconst/cuconst.cpp

# Debian's own toolkit is in /usr/include.
mkdir modules
printf 'set(CUDAToolkit_FOUND ON)\nset(CUDAToolkit_INCLUDE_DIRS /usr/include)\nadd_library(CUDA::toolkit INTERFACE IMPORTED)\n' \
  >modules/FindCUDAToolkit.cmake
expect_status 0 cmake -S "$CUCONST_SOURCE" -B debian -DBUILD_TESTING=OFF -DCUCONST_BUILD_TOOL=OFF \
  "-DCMAKE_MODULE_PATH=$work/modules"
expect_text debian/cuconst.pc Cflags
expect_no_text debian/cuconst.pc isystem

# A C++ project that links hip::device gets the library for HIP, unless its HIP is a spelling of CUDA.
mkdir rocm
cat >rocm/CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES CXX)
add_library(hip::device INTERFACE IMPORTED)
add_subdirectory("${EMBEDDED}" cuconst)
get_target_property(name cuconst OUTPUT_NAME)
message(STATUS "It links ${name}.")
PROJECT
rocm=(cmake -S rocm -B rocm/build "-DEMBEDDED=$CUCONST_SOURCE" "-DCUCONST_HIP_INCLUDE_DIR=$work" -DCUCONST_HIP_LIBRARY=amdhip64
  "-DCUDAToolkit_NVCC_EXECUTABLE=$NVCC")
expect_status 0 "${rocm[@]}"
expect_text out "It links cuconst_hip_static."
expect_status 0 "${rocm[@]}" -DHIP_PLATFORM=nvidia
expect_text out "It links cuconst_static."
