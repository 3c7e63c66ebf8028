#!/bin/bash
# plugin.sh MACHINE [NVCC FLAGS...]: each file of a plug-in that is loaded after a write has the value as soon as its
# kernels can run, even for the static objects of a file that knows nothing of cuconst.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"
use_machine "$@"

cat >bystander.cpp <<'SOURCE'
extern "C" int read_steps();
static const int seen = read_steps();
extern "C" int seen_while_loading() { return seen; }
SOURCE
build_loader
"${nvcc[@]}" -c "$here/programs/part.cu" -o first.o
"${nvcc[@]}" -c -DREADER=second "$here/programs/part.cu" -o second.o
"${nvcc[@]}" -shared first.o "${one_file[@]}" -o writer.so
script=(load ./writer.so write ./writer.so 5 load ./late.so read ./late.so call ./late.so second)

# nvcc registers device-linked files together, so their kernels cannot run that early.
if [[ $* == *-rdc* && $("$NVCC" --version 2>&1) == *NVIDIA* ]]; then
  "${nvcc[@]}" -shared first.o second.o "${one_file[@]}" -o late.so
  expect_output "5;5;" ./loader "${script[@]}"
else
  files=(first.o bystander.cpp second.o)
  # CUDA 12's static runtime would ignore a file that starts after the bystander's launch, with or without cuconst.
  if [[ $* != *-rdc* ]] && grep -qsE 'define CUDART_VERSION +12' "$CUDA_INCLUDE/cuda_runtime_api.h"; then
    files=(first.o second.o bystander.cpp)
  fi
  "${nvcc[@]}" -shared "${files[@]}" "${one_file[@]}" -o late.so
  expect_output "5;5;5;" ./loader "${script[@]}" call ./late.so seen_while_loading
fi
expect_output "5;5;6;7;" ./loader "${script[@]}" write ./late.so 6 read ./writer.so unload ./late.so \
  write ./writer.so 7 load ./late.so call ./late.so second
