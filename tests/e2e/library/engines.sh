#!/bin/bash
# engines.sh MACHINE: however each plug-in got the library, they share one value, in any order of loading and also after
# the first has been closed. An engine of another version is an error.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

build_loader
"$CXX" -shared -fPIC "$here/programs/other_engine.cpp" -o old.so
"${nvcc[@]}" -c "$here/programs/part.cu"
plugin() { "${nvcc[@]}" -shared part.o -o "$@"; }
plugin one_file.so "${one_file[@]}"
cp one_file.so its_twin.so
plugin static.so "lib/lib${library}_static.a" -optf "$flags_file" -Xlinker --gc-sections
plugin shared.so "${libraries[@]}"
# As a wheel renames it.
wheeled=lib${library/cuconst/wheeled}.so.1
sed "s/lib$library\.so\.1/$wheeled/g" "lib/lib$library.so" >"$wheeled"
plugin renamed.so "lib/lib${library}_stub.a" -optf "$flags_file" -Xlinker "$wheeled,-rpath=$work"
readelf -d static.so >dynamic
expect_no_text dynamic cuconst

plugins=(./one_file.so ./its_twin.so ./static.so ./shared.so ./renamed.so)
for _ in "${plugins[@]}"; do
  plugins=("${plugins[@]:1}" "${plugins[0]}")
  first=${plugins[0]} others=("${plugins[@]:1}") script=()
  for each in "${others[@]}"; do script+=(load "$each" read "$each"); done
  script+=(write "${others[3]}" 2 read "$first" unload "$first" write "${others[0]}" 3)
  for each in "${others[@]}"; do script+=(read "$each" unload "$each"); done
  expect_output "1;1;1;1;2;3;3;3;3;" ./loader load "$first" write "$first" 1 "${script[@]}"
done

# That one is for CUDA.
[[ $GPU == CUDA ]] || exit 0
expect_status 1 ./loader load ./old.so load ./one_file.so write ./one_file.so 1
expect_text err "two cuconst registries"
expect_text err old.so
