# shellcheck shell=bash disable=SC2034,SC2154  # scripts/platforms has the other half of these variables
# Debian's HIP 5.2, for gfx90a. The platform `clang` runs src/lib/gpu/hip.cpp on NVIDIA's cards.
packages=(hipcc libamdhip64-dev)
quick_targets=(library_test gpu_one_file)
quick_tests='^Library|library.(plugin_with_rdc|inline).fake'

# Triton's package has the headers of HIP 7.1, but no runtime.
compile_for_hip_7() {
  unpack_wheels "$toolchains/hip7" --python-version 3.11 triton==3.6.0
  local each
  for each in cuconst.cpp include/cuconst/cuconst.hpp; do
    g++ -std=c++17 -fsyntax-only -Wall -Wextra -Werror -D__HIP_PLATFORM_AMD__ -I "$root/include" \
      -isystem "$toolchains/hip7/triton/backends/amd/include" -include "$root/$each" -x c++ /dev/null
  done
}

prepare() {
  [[ $is_quick ]] || compile_for_hip_7
  # -fgpu-rdc needs the linker of the compiler's own version.
  local flags=(-B/usr/lib/llvm-15/bin)
  write_command "$out/nvcc" "$root/tests/platforms/like_nvcc" hip hipcc --offload-arch=gfx90a "${flags[@]}" --
  # CMake's HIP language needs this file, and Debian's is neither in its place nor usable.
  local rocm=$toolchains/rocm
  mkdir -p "$rocm/lib/cmake/hip-lang"
  cat >"$rocm/lib/cmake/hip-lang/hip-lang-config.cmake" <<'CMAKE'
add_library(hip-lang::device INTERFACE IMPORTED)
target_link_libraries(hip-lang::device INTERFACE amdhip64)
target_link_options(hip-lang::device INTERFACE "$<$<LINK_LANGUAGE:HIP>:--hip-link>")
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
CMAKE
  flags+=(--rocm-path=/usr --hip-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode)
  options=(-DCUCONST_GPU=HIP -DCMAKE_HIP_COMPILER=clang++-15 "-DCMAKE_HIP_COMPILER_ROCM_ROOT=$rocm"
    "-DCMAKE_HIP_FLAGS=${flags[*]}" -DCMAKE_HIP_ARCHITECTURES=gfx90a "-DCUCONST_TEST_NVCC=$out/nvcc"
    "-DCUCONST_CUDA_INCLUDE_DIR=$(dirname "$(readlink -f "$(command -v nvcc)")")/../include")
}
