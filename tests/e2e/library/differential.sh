#!/bin/bash
# differential.sh MACHINE SEEDS ROUNDS: random programs behave with many copies as they do with one.
# CUCONST_TEST_SEED picks other ones.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$1" -I "$CUCONST_SOURCE/tests"

compile() { "${nvcc[@]}" -c "$here/differential/file.cu" "-DNAME=$1_file" -o "$1.o" "${@:2}"; }
compile oracle -DORACLE
compile first
compile second
compile third -dc
compile plugin
"${nvcc[@]}" -rdc=true -O1 "$here/differential/main.cpp" {oracle,first,second,third}.o -o app "${libraries[@]}" -lcuda
"${nvcc[@]}" -shared plugin.o -o plugin1.so "${libraries[@]}"
cp plugin1.so plugin2.so
"${nvcc[@]}" -shared plugin.o "${one_file[@]}" -o plugin3.so

for ((seed = ${CUCONST_TEST_SEED:-1}, last = seed + $2; seed < last; ++seed)); do
  expect_output "" ./app $seed "$3" "$work"/plugin?.so
done
