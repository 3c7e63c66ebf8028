#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/direct.cu" -o "$out/direct.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/chosen.cu" -o "$out/chosen.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/main.cpp" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -o "$out/app" "$out/direct.o" "$out/chosen.o" "$out/main.o" $LINKFLAGS
