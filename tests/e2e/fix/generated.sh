#!/usr/bin/env bash
# After `cuconst fix --apply` and a rebuild, each generated right program prints what it did, and each split one is cured
# or was left with status 1.
#
# usage: generated.sh fake|gpu OF_EACH_KIND SEEDS...
# shellcheck source=tests/e2e/fix/lib.sh
source "$CUCONST_SOURCE/tests/e2e/fix/lib.sh"
[[ $1 == fake ]] || need_gpu
here=$CUCONST_SOURCE/tests/e2e/fix/generated
ln -s "$CUCONST_SOURCE/tests" "$CUCONST_BUILD/tests/fake" .

host=("$CXX" -std=c++17 -Itests -isystem "$CUDA_INCLUDE" -c "$here/stand_in.cpp")
"${host[@]}" -g -o stand_in.o
"${host[@]}" -DFAKE -o stand_in_fake.o
for seed in "${@:3}"; do
  mkdir "$seed"
  (cd "$seed" && NVCC=$NVCC python3 -B "$here/judge.py" "$1" "$seed" "$2")
done
