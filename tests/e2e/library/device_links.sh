#!/bin/bash
# device_links.sh MACHINE: -rdc files get the value when a program has several device links, and in a late plug-in,
# wherever cuconst.cpp stands on the link line.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

"${nvcc[@]}" -dc "$here/programs/part.cu" -o read_steps.o
"${nvcc[@]}" -dc -DREADER=second "$here/programs/part.cu" -o second.o
for name in read_steps second; do
  "${nvcc[@]}" -dlink -Xnvlink --ignore-host-info $name.o -o "linked_$name.o"
done
cat >main.cpp <<'SOURCE'
#include <cstdio>
extern "C" int read_steps(), second(), write_steps(int);
int main() { write_steps(7); std::printf("%d %d", read_steps(), second()); }
SOURCE
"${nvcc[@]}" --no-device-link main.cpp {,linked_}{read_steps,second}.o "${one_file[@]}" -o app
expect_output "7 7" ./app

echo '__device__ int unrelated;' >without_macro.cu
"${nvcc[@]}" -dc without_macro.cu
build_loader
plugin() { "${nvcc[@]}" -rdc=true -shared -o "$@"; }
plugin writer.so read_steps.o "${one_file[@]}"
plugin last.so read_steps.o second.o without_macro.o "${one_file[@]}"
plugin first.so "${one_file[@]}" without_macro.o read_steps.o second.o
plugin between.so read_steps.o "${one_file[@]}" without_macro.o
for late in ./last.so ./first.so ./between.so; do
  expect_output "5;6;" ./loader load ./writer.so write ./writer.so 5 load $late read $late write $late 6 read $late
done
