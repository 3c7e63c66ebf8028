#!/bin/sh
# usage: build.sh OUTDIR
set -e
src=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
mkdir -p -- "${1:?usage: build.sh OUTDIR}"
out=$(CDPATH= cd -- "$1" && pwd)

${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/last.cu" -o "$out/last.o"
${NVCC:-nvcc} -arch=sm_90 $NVCCFLAGS -c "$src/main.cu" -o "$out/main.o"
${NVCC:-nvcc} -arch=sm_90 -o "$out/app" "$out/last.o" "$out/main.o" $LINKFLAGS
