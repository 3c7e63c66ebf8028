// usage: main CUBIN OPTION...
// Attaches real modules. The file is from nvcc, and the options are for NVRTC.
#include <cuda.h>

#include <cstdio>
#include <functional>

#include "nvrtc.hpp"
#include "shared.cuh"

namespace {

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : throw std::runtime_error("line " + std::to_string(__LINE__) + ": " #__VA_ARGS__))

std::vector<const char*> options;
const std::string with_header =
    "#include \"shared.cuh\"\nextern \"C\" __global__ void rule(int* out) { *out = digits(); }";

__global__ void built_in(int* out) { *out = digits(); }

CUmodule loaded(const std::string& text) {
  CUmodule module = nullptr;
  EXPECT(cuModuleLoadData(&module, compiled(text, options).data()) == CUDA_SUCCESS);
  return module;
}

int result_of(const std::function<void(int*)>& launch) {
  int* out = nullptr;
  EXPECT(cudaMallocHost(&out, sizeof *out) == cudaSuccess);
  launch(out);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  const int result = *out;
  cudaFreeHost(out);
  return result;
}

int rule_of(CUmodule module) {
  CUfunction rule = nullptr;
  EXPECT(cuModuleGetFunction(&rule, module, "rule") == CUDA_SUCCESS);
  return result_of([&](int* out) {
    void* arguments[] = {&out};
    EXPECT(cuLaunchKernel(rule, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) == CUDA_SUCCESS);
  });
}

void every_kind_of_name(const char* from_nvcc) {
  CUmodule modules[2] = {loaded(with_header)};
  EXPECT(cuModuleLoad(&modules[1], from_nvcc) == CUDA_SUCCESS);
  {
    const cuconst::attachment joined[] = {cuconst::attach(modules[0]), cuconst::attach(modules[1])};
    EXPECT(joined[0].variables().size() == 6 && joined[1].variables() == joined[0].variables());
    EXPECT(rule_of(modules[0]) == 13400);
    cuconst::set(plain, 5);
    cuconst::set(sim::grid.columns, 6);
    cuconst::set(sim::hidden[1], 7);
    cuconst::set(sim::taps<int, 2>[1], 8);
    cuconst::set(sim::taps<sim::Grid, 1>[0].rows, 9);
    EXPECT(rule_of(modules[0]) == 56789 && rule_of(modules[1]) == 56789);
    EXPECT(result_of([](int* out) { built_in<<<1, 1>>>(out); }) == 56789);
    EXPECT(cuconst::reduce(sim::hits, std::plus<>()) == 4);
  }
  cuconst::set(plain, 1);
  EXPECT(rule_of(modules[0]) == 56789);
  for (CUmodule each : modules) EXPECT(cuModuleUnload(each) == CUDA_SUCCESS);
}

void no_macro() {
  const std::string rule = "extern \"C\" __global__ void rule(int* out) { *out = ";
  CUmodule module = loaded(
      "namespace sim { __constant__ int hidden[2], grid[2]; template <class T, int N> __constant__ T "
      "taps[N]; }" +
      rule + "sim::grid[0] * 100 + sim::hidden[1] * 10 + sim::taps<int, 2>[1]; }");
  const auto joined = cuconst::attach(module);
  EXPECT(rule_of(module) == 278);
  try {
    static_cast<void>(cuconst::attach(loaded("__constant__ double plain;" + rule + "plain; }")));
  } catch (const cuconst::error& problem) {
    return EXPECT(std::string(problem.what()).find("4 bytes in the program and 8") != std::string::npos);
  }
  EXPECT(false);
}

void graphs(bool scatters) {
  CUmodule early = loaded(with_header);
  CUmodule late = loaded(with_header);
  auto joined = cuconst::attach(early);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  EXPECT(cudaStreamCreate(&stream) == cudaSuccess);
  EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  cuconst::set(plain, 2, scatters ? cuconst::scatter(stream) : cuconst::where(stream));
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  EXPECT(cudaGraphInstantiateWithFlags(&runnable, graph, 0) == cudaSuccess);
  EXPECT(cudaGraphLaunch(runnable, stream) == cudaSuccess);
  EXPECT(rule_of(early) == 26789);
  EXPECT(cudaGraphLaunch(runnable, stream) == cudaSuccess);
  joined = cuconst::attach(late);
  EXPECT(cuModuleUnload(early) == CUDA_SUCCESS);
  cuconst::set(plain, 1);
  EXPECT(cudaGraphLaunch(runnable, stream) == cudaSuccess);
  EXPECT(rule_of(late) == 26789);
  EXPECT(cudaGraphExecDestroy(runnable) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
}

void other_context() {
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  EXPECT(cuCtxCreate(&context, nullptr, 0, 0) == CUDA_SUCCESS);
#else
  EXPECT(cuCtxCreate(&context, 0, 0) == CUDA_SUCCESS);
#endif
  {
    CUmodule module = loaded(with_header);
    const auto joined = cuconst::attach(module);
    cuconst::set(plain, 7);
    EXPECT(cuCtxPopCurrent(&context) == CUDA_SUCCESS);
    cuconst::set(plain, 8);
    EXPECT(cuCtxPushCurrent(context) == CUDA_SUCCESS);
    EXPECT(rule_of(module) == 73400);
  }
  EXPECT(cuCtxDestroy(context) == CUDA_SUCCESS);
}

#if CUDA_VERSION >= 12000
void library_through_a_reset() {
  CUlibrary library = nullptr;
  EXPECT(cuLibraryLoadData(&library, compiled(with_header, options).data(), nullptr, nullptr, 0, nullptr,
                           nullptr, 0) == CUDA_SUCCESS);
  const auto rule = [&] {
    CUmodule module = nullptr;
    EXPECT(cuLibraryGetModule(&module, library) == CUDA_SUCCESS);
    return rule_of(module);
  };
  const auto joined = cuconst::attach(library);
  cuconst::set(plain, 3);
  EXPECT(rule() == 36789);
  EXPECT(cudaDeviceReset() == cudaSuccess);
  cuconst::restore();
  EXPECT(rule() == 36789);
}
#endif

}  // namespace

int main(int count, char** arguments) try {
  options.assign(arguments + 2, arguments + count);
  EXPECT(cudaFree(nullptr) == cudaSuccess);
  every_kind_of_name(arguments[1]);
  no_macro();
  graphs(false);
  graphs(true);
  other_context();
#if CUDA_VERSION >= 12000
  library_through_a_reset();
#endif
} catch (const std::exception& problem) {
  std::printf("%s\n", problem.what());
  return 1;
}
