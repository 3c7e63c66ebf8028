# shellcheck shell=bash
# What the checker's end-to-end scripts share, on top of ../lib.sh. They read its JSON with jq.
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"
command -v jq >/dev/null || skip "no jq"

# check_json ARGUMENTS...: leaves the report in the file out, whatever the verdict.
check_json() { "$CUCONST" check --format json "$@" >out || [[ -s out ]] || fail "no report from: $*"; }

# expect_same_in_full FILE...: the quick pass, which looks only at suspects, loses nothing of the report.
expect_same_in_full() { "$CUCONST_BUILD/tests/quick_pass" "$@" >passes || fail "$(cat passes)"; }

# variables CONDITION: the sorted names of the findings that meet a jq condition.
variables() { jq -r ".findings[] | select($1) | .variable" out | LC_ALL=C sort -u; }

expect_json() { jq -e "$1" out >/dev/null || fail "not true: $1"$'\n'"$(cat out)"; }

# expect_findings 'RULE SEVERITY VARIABLE'...: these and no others, in order.
expect_findings() {
  local got
  got=$(jq -r '.findings[] | "\(.rule) \(.severity) \(.variable)"' out)
  [[ $got == "$(printf '%s\n' "$@")" ]] || fail "findings are not [$*]:"$'\n'"$(cat out)"
}

# need_support NVCC_FLAGS...: skips unless the host compiler and the linker that they name are installed.
need_support() {
  [[ $* != *clang++* ]] || command -v clang++ >/dev/null || skip "no clang++"
  [[ $* != *use-ld=lld* ]] || command -v ld.lld >/dev/null || skip "no lld"
  [[ $* != *use-ld=gold* ]] || command -v ld.gold >/dev/null || skip "no gold"
  [[ $* != *--compress-mode* ]] || "$NVCC" --help | grep -- --compress-mode >/dev/null ||
    skip_uninstallable "this nvcc has no --compress-mode"
}

# use_library: the arrays shared_library and static_library then have what a link line needs for each.
# shellcheck disable=SC2034
use_library() {
  # nvcc breaks some arguments at spaces.
  ln -s "$CUCONST_LIB_DIR" lib
  ln -s "$CUCONST_SOURCE"/{include,link.flags} .
  shared_library=(-Llib -lcuconst_stub -lcuconst -optf link.flags -Xlinker "-rpath=$work/lib")
  static_library=(-Llib -lcuconst_static -optf link.flags)
}

cuda() { "$NVCC" -arch=sm_90 -w "$@"; }

# compile_with_clang CODE NAME...: makes NAME.o from NAME.cu, with the device code that nvcc's `code=CODE` names. It does
# without CUDA's headers, since each clang knows only some toolkits.
compile_with_clang() {
  local name clang
  cat >runtime.h <<'CODE'
extern "C" int cudaMemcpyToSymbol(const void*, const void*, unsigned long, unsigned long, int);
extern "C" int cudaConfigureCall(int, int), cudaSetupArgument(const void*, unsigned long, unsigned long), cudaLaunch(const void*);
CODE
  for name in "${@:2}"; do
    clang=("${CLANG:-clang++}" -std=c++17 -O2 -fPIC -w -nocudainc -nocudalib --cuda-path=/nowhere --cuda-gpu-arch=sm_75 -include runtime.h "$name.cu")
    "${clang[@]}" --cuda-device-only -Xclang -target-feature -Xclang +ptx63 -S -o "$name.ptx"
    "$NVCC" -gencode "arch=compute_75,code=$1" -fatbin "$name.ptx"
    "${clang[@]}" -g --cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang "$name.fatbin" -c
  done
}
