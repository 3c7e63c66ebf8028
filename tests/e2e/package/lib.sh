# shellcheck shell=bash
# What the scripts here share, on top of ../lib.sh: the manual's text, and copies of the repository.
# shellcheck source=tests/e2e/lib.sh
[[ ${work:-} ]] || . "$CUCONST_SOURCE/tests/e2e/lib.sh"
need_nvcc
here=$CUCONST_SOURCE/tests/e2e/package
PATH=$(dirname "$NVCC"):$PATH

need() { for program; do command -v "$program" >/dev/null || skip "no $program"; done; }

# snippet NAME: prints the manual's block that is marked "run by SCRIPT as NAME".
snippet() { python3 "$here/snippets.py" "$CUCONST_SOURCE" "$1"; }

# copy_repository FOLDER
copy_repository() {
  mkdir -p "$1"
  cp -r "$CUCONST_SOURCE"/{CMakeLists.txt,meson.build,pyproject.toml,*.md,*.flags,cuconst.cpp} "$1"
  cp -r "$CUCONST_SOURCE"/{cmake,docs,examples,include,scripts,src,tests} "$1"
}

# Makes the git repository $work/upstream of the present sources.
make_upstream() {
  need git
  copy_repository "$work/upstream"
  git -C "$work/upstream" init -qb main
  git -C "$work/upstream" add .
  git -C "$work/upstream" -c user.name=test -c user.email=test@example.com commit -qm sources
}

# From here on, links that ask for the CUDA runtime get the fake one, with no change to their command.
use_fake() {
  mkdir "$work/fake"
  cp -P "$CUCONST_BUILD"/tests/fake/libcuda.so* "$work/fake"
  cp "$CUCONST_BUILD/tests/fake/libcudart_static.a" "$work/fake/runtime.a"
  echo "GROUP($work/fake/runtime.a $work/fake/libcuda.so -lstdc++)" | tee "$work"/fake/libcudart{.so,_static.a} >/dev/null
  export NVCC_PREPEND_FLAGS="-L$work/fake" LDFLAGS="-L$work/fake" LD_LIBRARY_PATH=$work/fake
}
