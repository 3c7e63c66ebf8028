# The same programs with nvcc and pkg-config alone. Run it in the folder where you want them:
#   make -f path/to/examples/Makefile
NVCC ?= nvcc
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))
CUCONST_CFLAGS := $(shell pkg-config --cflags cuconst)
CUCONST_LIBS := $(shell pkg-config --libs cuconst)

programs := $(addprefix bin/,manager pass_target matrix aligned_struct by_name)
all: $(programs)

bin/manager: manager/manager.cu manager/fall.cu manager/glide.cu
bin/pass_target: pass_target/main.cu pass_target/filters.cu pass_target/kernels.cu
bin/matrix: matrix/main.cu matrix/add.cu
bin/aligned_struct: aligned_struct/main.cu aligned_struct/upload.cu
bin/by_name: by_name/main.cpp by_name/east.cu by_name/up.cu

$(programs):
	mkdir -p bin
	$(NVCC) -std=c++17 $(NVCCFLAGS) $(CUCONST_CFLAGS) $^ -o $@ $(CUCONST_LIBS)
