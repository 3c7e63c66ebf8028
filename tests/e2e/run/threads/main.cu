// Threads, contexts and run-time modules, with and without the library. Each variable is named for its
// verdict.
#include <cuda.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cuconst/attach.hpp>
#include <cuconst/cuconst.hpp>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "shared.cuh"

static __constant__ int race_own_streams, race_one_stream, clean_mutex, clean_mutex_one_stream, clean_equal,
    clean_callback, device_once, clean_each_context;
static __constant__ int clean_slots[4];
static __device__ volatile int clean_flag;

#define READER(name) \
  static __global__ void read_##name(int* out) { *out = name; }
READER(race_own_streams)
READER(race_one_stream)
READER(clean_mutex)
READER(clean_mutex_one_stream)
READER(clean_equal)
READER(clean_callback)
READER(device_once)
READER(clean_each_context)
static __global__ void read_slot(int* out, int slot) { *out = clean_slots[slot]; }
static __global__ void poll() {
  while (clean_flag == 0) {
  }
}

constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;

static void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

struct worker {
  explicit worker(int number) : own(number) {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&out, sizeof *out);
  }
  int result() const {
    int found = -1;
    cudaMemcpyAsync(&found, out, sizeof found, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return found;
  }

  int own;
  cudaStream_t stream = nullptr;
  int* out = nullptr;
};

template <class Step>
static void in_threads(Step step) {
  constexpr int count = 4;
  std::atomic<int> ready{0};
  std::vector<std::thread> threads;
  for (int number = 1; number <= count; ++number) {
    threads.emplace_back([&, number] {
      const worker self(number);
      for (++ready; ready < count;) std::this_thread::yield();
      for (int round = 0; round < 300; ++round) step(self);
    });
  }
  for (std::thread& each : threads) each.join();
  require(cudaDeviceSynchronize() == cudaSuccess, "the threads' work");
}

static void threads() {
  std::mutex mutex;
  in_threads([](const worker& self) {
    cudaMemcpyToSymbolAsync(race_own_streams, &self.own, sizeof(int), 0, up, self.stream);
    read_race_own_streams<<<1, 1, 0, self.stream>>>(self.out);
    self.result();
  });
  in_threads([](const worker& self) {
    cudaMemcpyToSymbolAsync(race_one_stream, &self.own, sizeof(int), 0, up, cudaStreamLegacy);
    read_race_one_stream<<<1, 1, 0, cudaStreamLegacy>>>(self.out);
  });
  in_threads([&](const worker& self) {
    const std::lock_guard lock(mutex);
    cudaMemcpyToSymbolAsync(clean_mutex, &self.own, sizeof(int), 0, up, self.stream);
    read_clean_mutex<<<1, 1, 0, self.stream>>>(self.out);
    require(self.result() == self.own, "a turn");
  });
  in_threads([&](const worker& self) {
    const std::lock_guard lock(mutex);
    cudaMemcpyToSymbolAsync(clean_mutex_one_stream, &self.own, sizeof(int), 0, up, cudaStreamLegacy);
    read_clean_mutex_one_stream<<<1, 1, 0, cudaStreamLegacy>>>(self.out);
  });
  in_threads([](const worker& self) {
    const int same = 5;
    cudaMemcpyToSymbolAsync(clean_equal, &same, sizeof same, 0, up, self.stream);
    read_clean_equal<<<1, 1, 0, self.stream>>>(self.out);
  });
  in_threads([](const worker& self) {
    const int fresh = std::rand();
    cudaMemcpyToSymbolAsync(clean_slots, &fresh, sizeof fresh, (self.own - 1) * sizeof fresh, up,
                            self.stream);
    read_slot<<<1, 1, 0, self.stream>>>(self.out, self.own - 1);
  });
}

static void signals() {
  const worker first(1), second(2);
  std::atomic<bool> is_done{false};
  cudaMemcpyToSymbolAsync(clean_callback, &first.own, sizeof(int), 0, up, first.stream);
  read_clean_callback<<<1, 1, 0, first.stream>>>(first.out);
  cudaLaunchHostFunc(
      first.stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &is_done);
  while (!is_done) std::this_thread::yield();
  cudaMemcpyToSymbolAsync(clean_callback, &second.own, sizeof(int), 0, up, second.stream);

  const int zero = 0;
  cudaMemcpyToSymbol(clean_flag, &zero, sizeof zero);
  poll<<<1, 1, 0, first.stream>>>();
  cudaMemcpyToSymbolAsync(clean_flag, &second.own, sizeof(int), 0, up, second.stream);
  cudaDeviceSynchronize();
}

static void library() {
  in_threads([](const worker& self) {
    const auto held = cuconst::hold(clean_held, self.own, self.stream);
    launch_held(self.out, self.stream);
    if (self.own == 1) require(self.result() == self.own, "a hold");
  });
  in_threads([](const worker& self) {
    cuconst::set(race_shared, self.own, self.stream);
    launch_shared(self.out, self.stream);
  });
  const worker self(1);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(self.stream, cudaStreamCaptureModeGlobal);
  for (int value = 6; value <= 7; ++value) {
    cuconst::set(clean_held, value, self.stream);
    launch_held(self.out, self.stream);
  }
  cudaStreamEndCapture(self.stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  cudaGraphLaunch(replay, self.stream);
  require(self.result() == 7, "a captured set");

  cuconst::set(clean_held, 8);
  cudaDeviceReset();
  cuconst::restore();
  const worker later(1);
  launch_held(later.out, later.stream);
  require(later.result() == 8, "restore");
}

static CUmodule module_reading(const std::string& name) {
  const std::string ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .const .align 4 .u32 " +
                          name +
                          ";\n.visible .entry rule(.param .u64 out) {\n.reg .b32 %r<2>;\n.reg .b64 %rd<2>;\n"
                          "ld.param.u64 %rd1, [out];\nld.const.u32 %r1, [" +
                          name + "];\nst.u32 [%rd1], %r1;\nret;\n}\n";
  CUmodule module = nullptr;
  require(cuModuleLoadData(&module, ptx.c_str()) == CUDA_SUCCESS, "a module");
  return module;
}

static void upload(CUmodule to, const char* name, int value) {
  CUdeviceptr address = 0;
  cuModuleGetGlobal(&address, nullptr, to, name);
  cuMemcpyHtoD(address, &value, sizeof value);
}

static int rule_of(CUmodule module) {
  worker self(0);
  CUfunction rule = nullptr;
  void* arguments[] = {&self.out};
  cuModuleGetFunction(&rule, module, "rule");
  cuLaunchKernel(rule, 1, 1, 1, 1, 1, 1, 0, self.stream, arguments, nullptr);
  return self.result();
}

static void modules() {
  upload(module_reading("module_first_only"), "module_first_only", 3);
  require(rule_of(module_reading("module_first_only")) == 0, "an unwritten module");
  const CUmodule both[] = {module_reading("clean_each_module"), module_reading("clean_each_module")};
  upload(both[0], "clean_each_module", 1);
  upload(both[1], "clean_each_module", 2);
  require(rule_of(both[0]) == 1 && rule_of(both[1]) == 2, "modules with their own values");
  cuconst::set(module_not_attached, 4);
  require(rule_of(module_reading("module_not_attached")) == 0, "a module that is not attached");
  const CUmodule attached = module_reading("clean_attached");
  cuconst::set(clean_attached, 5);
  const auto joined = cuconst::attach(attached);
  require(rule_of(attached) == 5, "an attached module");
  cuconst::set(clean_attached, 6, cuconst::scatter(cudaStream_t{}));
  cudaDeviceSynchronize();
  require(rule_of(attached) == 6, "a later write to an attached module");
}

static void contexts() {
  for (int value = 1; value <= 2; ++value) {
    const worker self(value);
    if (value == 1) cudaMemcpyToSymbol(device_once, &value, sizeof value);
    cudaMemcpyToSymbol(clean_each_context, &value, sizeof value);
    read_device_once<<<1, 1>>>(self.out);
    read_clean_each_context<<<1, 1>>>(self.out);
    cudaDeviceSynchronize();
    CUcontext second = nullptr;
#if CUDA_VERSION >= 13000
    if (value == 1) cuCtxCreate(&second, nullptr, 0, 0);
#else
    if (value == 1) cuCtxCreate(&second, 0, 0);
#endif
  }
}

int main() {
  threads();
  signals();
  library();
  modules();
  contexts();
  std::puts("all scenes played");
}
