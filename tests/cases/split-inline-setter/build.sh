#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/near.cu" -o "$out/near.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/far.cu" -o "$out/far.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/main.cpp" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -o "$out/app" "$out/near.o" "$out/far.o" "$out/main.o" $LINKFLAGS
