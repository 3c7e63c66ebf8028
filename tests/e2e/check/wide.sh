#!/usr/bin/env bash
# No right program gets a finding, whatever code it has. This builds every case, and some generated programs, for
# one architecture: with PTX, and with machine code alone.
#
# usage: wide.sh ARCHITECTURE
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
architecture=$1
"$NVCC" --list-gpu-code | grep -x "sm_$architecture" >/dev/null || skip_uninstallable "this nvcc has no sm_$architecture"
shopt -s nullglob

# judge PROGRAM CONDITION FILES...: also as stripped, which for objects leaves the symbols.
judge() {
  for _ in built stripped; do
    check_json "${@:3}"
    jq -e "$2 and .unjudged == []" out >/dev/null || fail "$1, with code=$code:"$'\n'"$(cat out)"
    if [[ $3 == *.o ]]; then strip --strip-debug "${@:3}"; else strip "${@:3}"; fi
  done
}

for code in "[sm_$architecture,compute_$architecture]" "sm_$architecture"; do
  target="-gencode=arch=compute_$architecture,code=$code"
  for folder in "$CUCONST_SOURCE"/tests/cases/*/; do
    name=$(basename "$folder")
    read -r kind names <"$folder/verdict.txt"
    rm -rf built
    NVCCARCH=$target NVCCFLAGS="-w -g" "$CUCONST_SOURCE/tests/cases/build" "$name" built
    only_its_own="all(.findings[]; .variable as \$name | \"$names\" | split(\" \") | any(. == \$name))"
    case $kind in
      clean) condition='.findings == []' ;;
      stale) condition="$only_its_own and all(.findings[]; .rule == \"unread\")" ;;
      misuse) condition='all(.findings[]; .rule == "unwritten" or .rule == "placeholder")' ;;
      # A split is found or, without PTX, at least not called clean.
      split) condition="$only_its_own and (.findings != [] or .summary.partly_judged.no_ptx > 0)" ;;
      # What the device linker cuts off depends on the architecture.
      *) condition='all(.findings[]; .rule == "unbacked")' ;;
    esac
    judge "$name" "$condition" built/app built/*.so
  done

  for number in 1 2 3; do
    rm -rf built
    seed=$architecture$number
    python3 "$CUCONST_SOURCE/tests/e2e/check/right_program.py" "$seed" built
    optimisation=(-O0 -O2 "-O3 -use_fast_math")
    # shellcheck disable=SC2086
    "$NVCC" -std=c++17 -w -g "$target" ${optimisation[number - 1]} built/*.cu -o built/app
    judge "right_program.py $seed" '.findings == [] and .summary.variables > 50' built/app
  done
done
