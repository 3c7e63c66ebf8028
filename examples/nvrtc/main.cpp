// One write reaches kernels that are compiled at run time. The program has no .cu file.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <cuconst/cuconst.hpp>
#include <stdexcept>
#include <string>

#include "physics.h"

static void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA call failed with " + std::to_string(status));
}

// A module whose kernel `rule` works out the formula. The build says where the headers are.
static CUmodule module_for(const std::string& formula) {
  const std::string source =
      "#include \"physics.h\"\nextern \"C\" __global__ void rule(float* out) { *out = " + formula + "; }";
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  const std::string architecture = "-arch=sm_" + std::to_string(card.major * 10 + card.minor);
  const char* const options[] = {architecture.c_str(), "-I" OWN_HEADERS, "-I" CUCONST_HEADERS};
  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  check(nvrtcCreateProgram(&program, source.c_str(), "rule.cu", 0, nullptr, nullptr));
  check(nvrtcCompileProgram(program, 3, options));
  check(nvrtcGetCUBINSize(program, &size));
  std::string code(size, 0);
  check(nvrtcGetCUBIN(program, code.data()));
  check(nvrtcDestroyProgram(&program));
  CUmodule module = nullptr;
  check(cuModuleLoadData(&module, code.data()));
  return module;
}

static float run(CUmodule module, float* result) {
  CUfunction rule = nullptr;
  void* arguments[] = {&result};
  check(cuModuleGetFunction(&rule, module, "rule"));
  check(cuLaunchKernel(rule, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  check(cudaDeviceSynchronize());
  return *result;
}

int main() try {
  void* memory = nullptr;
  if (cudaMallocHost(&memory, sizeof(float)) != cudaSuccess) return std::puts("no GPU"), 1;
  auto* const result = static_cast<float*>(memory);

  CUmodule early = module_for("2 * gravity");
  const cuconst::attachment early_joined = cuconst::attach(early);
  const float on_earth = run(early, result);

  cuconst::set(gravity, 1.5F);
  CUmodule late = module_for("gravity + 1");
  const cuconst::attachment late_joined = cuconst::attach(late);

  const bool right = on_earth == 19 && run(early, result) == 3 && run(late, result) == 2.5F;
  std::printf("both modules follow %s: %s\n", late_joined.variables().at(0).c_str(),
              right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& problem) {
  std::puts(problem.what());
  return 1;
}
