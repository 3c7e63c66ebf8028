#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/upload.cpp" -o "$out/upload.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/direct.cu" -o "$out/direct.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/wrapped.cu" -o "$out/wrapped.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/main.cpp" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -o "$out/app" "$out/upload.o" "$out/direct.o" "$out/wrapped.o" "$out/main.o" $LINKFLAGS
