# shellcheck shell=bash disable=SC2034,SC2154  # scripts/platforms has the other half of these variables
# clang 19 as the CUDA compiler. It cannot read CUDA 13's headers, and neither can HIP 5.2's header for NVIDIA's cards,
# so both are tested here with CUDA 12.8.
packages=(clang-19 clang-tools-19 libamdhip64-dev)
quick_targets=(gpu_one_file fake_runtime)
quick_tests='library.(plugin|inline).*fake'

prepare() {
  fetch_cuda12
  local cuda=$cuda12/targets/x86_64-linux
  # clang and CMake look for the toolkit's programs beside its headers.
  ln -sf "$cuda12"/bin/{crt,fatbinary,nvlink,ptxas,bin2c} "$cuda/bin"
  use_clang "$cuda"
  options+=(-DCUCONST_TEST_HIP_ON_NVIDIA=ON)
}
