# shellcheck shell=bash
# What the scripts share: installing missing Debian packages, finding or fetching nvcc, and configuring the build.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${CUCONST_BUILD_FOLDER:-$root/build}
# Has the build type Quick, which optimises only the library. The command is slow to optimise, and its tests are small.
# shellcheck disable=SC2034  # for the scripts that source this
quick_build=$build/quick
# shellcheck disable=SC2034
build_packages=(g++ cmake make libelf-dev libdw-dev libzydis-dev libzycore-dev libzstd-dev liblz4-dev libzip-dev
  zlib1g-dev libcli11-dev nlohmann-json3-dev)

say() { printf '%s\n' "$*" >&2; }

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian or Ubuntu. Going on in the hope that the like of these is installed: $*"
    return
  fi
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  if ! { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qqy --no-install-recommends "${missing[@]}" >/dev/null; }; then
    say "That failed. Install them as root and try again; Debian 12 and Ubuntu 24.04 have them all."
    exit 1
  fi
}

# NVIDIA publishes its compiler as Python packages, which need no root and no installer.
# fetch_toolkit FOLDER PIP_ARGUMENTS...
fetch_toolkit() {
  local toolkit=$1 library
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip ca-certificates
  rm -rf "$toolkit.part"
  if ! PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: \
    --target "$toolkit.part" "${@:2}"; then
    say "That failed. Install NVIDIA's CUDA toolkit, 12.0 or later, and put its nvcc on PATH."
    exit 1
  fi
  local fetched=("$toolkit.part"/nvidia/cu[0-9]*)
  ln -s lib "${fetched[0]}/lib64"
  for library in "${fetched[0]}"/lib/libcu{dart,pti}.so.[0-9]*; do
    [[ ! -e $library ]] || ln -sf "${library##*/}" "${library%.so.*}.so"
  done
  mv "${fetched[0]}" "$toolkit"
  rm -rf "$toolkit.part"
}

fetch_nvcc() {
  say "There is no nvcc on PATH. Fetching NVIDIA's compiler packages into $build/cuda"
  fetch_toolkit "$build/cuda" --no-deps nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-runtime,cuda-cccl,cuda-cupti}'==13.0.*'
}

find_nvcc() {
  command -v nvcc >/dev/null && return
  local toolkit=/usr/local/cuda
  if [[ ! -x $toolkit/bin/nvcc ]]; then
    toolkit=$build/cuda
    [[ -x $toolkit/bin/nvcc ]] || fetch_nvcc
  fi
  export PATH=$toolkit/bin:$PATH
}

have_gpu() { nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null; }

# configure FOLDER [CMAKE ARGUMENTS...]
configure() {
  mkdir -p "$build"
  find_nvcc
  cmake -S "$root" -B "$1" --log-level=WARNING -DCUCONST_BUILD_LIBRARY=ON -DCUCONST_BUILD_TOOL=ON "${@:2}" >/dev/null
}

compile() { cmake --build "$1" --parallel "$(nproc)" "${@:2}" -- --quiet; }
