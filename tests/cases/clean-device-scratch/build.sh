#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/device.cu" -o "$out/device.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/host.cu" -o "$out/host.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/main.cpp" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -o "$out/app" "$out/device.o" "$out/host.o" "$out/main.o" $LINKFLAGS
