#!/usr/bin/env bash
# A case of tests/cases is either cured by `cuconst fix` and a rebuild, or left as it is with the right advice.
#
# usage: case.sh check|run CASE
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
mode=$1 case=$2
[[ $mode == check ]] || need_gpu
read -r kind names <"$CUCONST_SOURCE/tests/cases/$case/verdict.txt"

# What one line cannot cure. Any other split or stale case must be cured.
declare -A advice=(
  [unbacked-static-rdc]="by hand: link with -Xnvlink --ignore-host-info"
)
has_a_field_for_each_file=stale-one-field

# Compiles cuconst.cpp once for all cases, and keeps it in the build tree.
get_library() {
  local kept=$CUCONST_BUILD/cuconst-for-fix.o inputs
  inputs=$({ "$NVCC" --version && grep -rh "" "$CUCONST_SOURCE"/{cuconst.cpp,include,src/lib,src/names}; } | cksum)
  (
    flock 9
    if [[ $(cat "$kept.inputs" 2>/dev/null) != "$inputs" ]]; then
      cuda -I"$work/include" -Xcompiler -fPIC -c "$CUCONST_SOURCE/cuconst.cpp" -o "$kept"
      echo "$inputs" >"$kept.inputs"
    fi
    cp "$kept" "$work/cuconst.o"
  ) 9>"$kept.lock"
}

enter_project "$CUCONST_SOURCE"/tests/cases/{build,check.h,"$case"}
NVCCFLAGS="-w -g" ./build "$case" bin
program=(bin/app)
share=()
[[ ! -f bin/libplugin.so ]] || program+=(bin/libplugin.so)

if [[ -v advice[$case] ]]; then
  expect_status 1 "$CUCONST" fix --apply "${program[@]}"
  expect_text err "${advice[$case]}"
  expect_unchanged
  exit
fi
if [[ $kind != split && $case != @(misuse-pointer-as-symbol|misuse-string-name) ]]; then
  # An upload that no kernel reads is a finding of `check`, so `fix` asks about it.
  expect_status "$([[ $case == stale-partial-update ]] && echo 1 || echo 0)" "$CUCONST" fix --apply "${program[@]}"
  expect_unchanged
  [[ $kind == stale ]] || exit 0
  expect_text err " --share $names"
  [[ $case != "$has_a_field_for_each_file" ]] || exit 0
  share=(--share "$names")
fi

apply_twice "${share[@]}" "${program[@]}"
get_library
NVCCFLAGS="-w -g -I$work/include" LINKFLAGS="$work/cuconst.o -optf $work/link.flags" ./build "$case" bin
expect_cured "${program[@]}"
[[ $mode == run ]] || exit 0
expect_status 0 bin/app
diff "$case/expected.txt" out || fail "the output differs"
expect_no_text err cuconst:
