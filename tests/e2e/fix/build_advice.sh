#!/usr/bin/env bash
# A C++11 project builds with the advised lines, by a Makefile that compiles cuconst.cpp once, and by CMake.
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
command -v make >/dev/null || skip "no make"
[[ $CUCONST_BUILD == "$CUCONST_SOURCE"/* && $CUCONST_SOURCE != *" "* ]] || skip_uninstallable "the advice has no path that nvcc takes"
PATH=$(dirname "$NVCC"):$PATH

enter_project "$CUCONST_SOURCE"/examples/broken/*
cuda -std=c++11 -g ./*.cu -o app
expect_status 0 "$CUCONST" fix --apply app
advised() { sed -n "/$1 gets:/{n;p}" err; }
cat >Makefile <<END
app: fall.o glide.o manager.o | cuconst.o ; nvcc \$^ $(advised "by nvcc") -o \$@
by_host: fall.o glide.o manager.o | cuconst.o ; $CXX \$^ $(advised "or clang") -L$(dirname "$NVCC")/../lib64 -lcudart_static -lrt -o \$@
%.o: %.cu ; nvcc -w -std=c++11 -g $(advised compiles) -c \$<
$(grep -o 'cuconst.o: ;.*' err)
END
echo 'void not_cxx17() throw(int) {}' >old.cpp
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(old CXX CUDA)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CUDA_STANDARD 11)
add_executable(app old.cpp fall.cu glide.cu manager.cu)
$(grep -E 'add_subdirectory|\(cuconst_only' err)
target_link_libraries(app PRIVATE cuconst_only)
END

expect_status 0 make app by_host
[[ $(grep -c cuconst.cpp out) == 1 ]] || fail "cuconst.cpp is not compiled once: $(cat out)"
expect_cured app
expect_cured by_host

expect_status 0 cmake -S . -B bin -DCMAKE_CUDA_ARCHITECTURES=90
expect_status 0 cmake --build bin
expect_cured bin/app
