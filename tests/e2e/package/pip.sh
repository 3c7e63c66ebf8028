#!/bin/bash
# pip.sh quick|wheel|git [WHEEL]: pip installs cuconst into a fresh virtual environment, from what scripts/wheel builds
# or from a git URL, and every part of it works there. `quick` is `wheel` with the object files of the tests' own build.
# Given a WHEEL, it builds none.
# shellcheck source=tests/e2e/run/lib.sh
. "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
# shellcheck source=tests/e2e/package/lib.sh
. "$CUCONST_SOURCE/tests/e2e/package/lib.sh"
[[ $1 != quick ]] || export CMAKE_CXX_COMPILER_LAUNCHER=$here/reuse_object
python3 -m venv environment || skip "no python3-venv"
environment=$(realpath environment)
# shellcheck source=/dev/null
. environment/bin/activate
unset LD_LIBRARY_PATH CMAKE_PREFIX_PATH

install_wheel() {
  local wheel=${1-}
  if [[ $wheel ]]; then
    expect_status 0 pip install --no-index "$wheel"
  else
    command -v dpkg-query >/dev/null || skip "not Debian or Ubuntu"
    copy_repository cuconst
    expect_status 0 bash -c "$(snippet get-the-command)"
    wheel=$(echo dist/*.whl)
    if grep -q bookworm /etc/os-release && [[ $wheel != *manylinux_2_35* ]]; then fail "the manual promises another tag: $wheel"; fi
  fi
  [[ $wheel == *-py3-none-manylinux_*_x86_64.whl ]] || fail "the wheel is not for every Python on manylinux: $wheel"

  # Of the system's libraries it uses only a few that manylinux promises.
  ldd environment/bin/cuconst environment/lib/libcuconst.so environment/lib/cuconst/libcuconst-observer.so >libraries
  expect_text libraries "$environment/bin/../lib/cuconst/libZydis-"
  if grep -F '=>' libraries | grep -vF "=> $environment/" | grep -vE '^\s*lib(c|m|dl|pthread|gcc_s|stdc\+\+|z)\.so'; then
    fail "it needs these from the system"
  fi
  if find environment/lib -name 'libcuda*' -o -name 'libcupti*' | grep .; then fail "it brings NVIDIA's libraries"; fi

  local notices=(environment/lib/python*/site-packages/cuconst-*.dist-info/licenses/third-party)
  cat "${notices[0]}"/*.txt >notices
  for name in elfutils Zydis libzip Zstd LZ4 CLI11 Lohmann; do
    grep -qi "$name" notices || fail "there is no notice for $name"
  done
  expect_text "${notices[0]}/common-licenses/LGPL-3" "GNU LESSER GENERAL PUBLIC LICENSE"
}

install_from_git() {
  make_upstream
  SKBUILD_CMAKE_DEFINE=CMAKE_IGNORE_PATH=/usr/include expect_status 1 pip install "git+file://$work/upstream"
  expect_text err libzydis-dev
  [[ ! -e environment/include/cuconst ]] || fail "a part was installed without the command"
  CUDAToolkit_ROOT=$work/no-toolkit expect_status 0 pip install "git+file://$work/upstream"
}

if [[ $1 == git ]]; then install_from_git; else install_wheel "${@:2}"; fi
unset CMAKE_CXX_COMPILER_LAUNCHER
[[ $(command -v cuconst) == */environment/bin/cuconst ]] || fail "the command is not on PATH"
version=$(python -c 'from importlib.metadata import version; print(version("cuconst"))')
[[ $(cuconst --version) == "cuconst $version" ]] || fail "pip's version is $version"
if grep -rl pip-build-env environment/{bin/cuconst,lib/{cmake,cuconst,pkgconfig}}; then
  fail "these name a folder that existed only for the build"
fi

use_traced_case split-many-modules traced
expect_status 1 cuconst check traced/app
expect_text out "error: 'gravity' has 3 copies"
expect_status 0 cuconst list traced/app
expect_text out "declared at"
expect_status 0 cuconst run -- traced/app
expect_text err "reads a copy of 'gravity'"
expect_status 7 cuconst run -- sh -c 'exit 7'
# shellcheck disable=SC2016
expect_status 143 cuconst run -- sh -c 'kill $$'
look=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
cmp <("${look[@]}") <(cuconst run -- "${look[@]}" 2>err) || fail "the program gets other signal settings"

relink_case split-many-modules repaired "$(cuconst link-flags --share gravity,drag,absent)"
expect_status 0 cuconst check repaired/app
repaired/app >out 2>err || true
expect_text err "'absent' was to be shared"
if have_gpu; then diff out "$CUCONST_SOURCE/tests/cases/split-many-modules/expected.txt"; fi

# The two commands of the README, and the build that they advise.
cp -r "$CUCONST_SOURCE/examples/broken" .
(
  cd broken
  "$NVCC" -g ./*.cu -o app
  expect_status 0 cuconst fix --apply app
  expect_text err "find_package(cuconst REQUIRED HINTS $environment/lib/cmake/cuconst)"
  eval "advised=($(grep -F -- ' -I ' err))"
  # shellcheck disable=SC2154
  expect_status 0 "$NVCC" -g ./*.cu -o app "${advised[@]}"
  expect_status 0 cuconst check --werror app
  if have_gpu; then expect_status 0 ./app; fi
)

# The prefix is found through a link too, as pipx makes one.
ln -s environment/bin/cuconst link
cmp "$(./link --prefix)/share/cuconst/link.flags" "$CUCONST_SOURCE/link.flags"

cp -r "$CUCONST_SOURCE/examples/manager" project
cat >project/CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES CXX CUDA)
find_package(cuconst REQUIRED COMPONENTS library tool)
add_executable(app manager.cu fall.cu glide.cu)
target_link_libraries(app PRIVATE cuconst::cuconst)
cuconst_repair(app SHARE absent)
cuconst_check(app WERROR)
PROJECT
CUDACXX=$NVCC expect_status 0 cmake -S project -B build
expect_text build/CMakeCache.txt "environment/lib/cmake/cuconst"
expect_status 0 cmake --build build
expect_text out "cuconst: no findings"
CUDA_VISIBLE_DEVICES='' expect_status 1 build/app
expect_text out "no GPU"
expect_text err "'absent' was to be shared"

expect_status 0 pip uninstall --yes cuconst
if find environment -path '*cuconst*' ! -type d | grep .; then fail "these were left behind"; fi
