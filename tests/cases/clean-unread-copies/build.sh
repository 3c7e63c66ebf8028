#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/wind.cu" -o "$out/wind.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/rain.cu" -o "$out/rain.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/main.cpp" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -o "$out/app" "$out/wind.o" "$out/rain.o" "$out/main.o" $LINKFLAGS
