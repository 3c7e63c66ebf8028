#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -rdc=true -c "$src/physics.cu" -o "$out/physics.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -rdc=true -c "$src/slide.cu" -o "$out/slide.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -rdc=true -c "$src/main.cpp" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -rdc=true -o "$out/app" "$out/physics.o" "$out/slide.o" "$out/main.o" $LINKFLAGS
