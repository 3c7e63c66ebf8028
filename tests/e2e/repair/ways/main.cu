// Every way of writing and reading a named variable, and every refused argument that the repair understands.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "variables.cuh"

#define EXPECT(condition) \
  if (!(condition)) std::printf("line %d: not true: %s\n", __LINE__, #condition), ++failures
#define OK(call) EXPECT((call) == cudaSuccess)

static __constant__ int uneven[2];
__constant__ int lonely[2];
namespace deep {
__constant__ int lonely_too;
}

FILE_FUNCTIONS(main)
using run_function = cudaError_t(sight*, int, cudaStream_t);
extern "C" run_function other_run;

namespace {

constexpr auto to_device = cudaMemcpyHostToDevice;
constexpr auto to_host = cudaMemcpyDeviceToHost;
constexpr auto on_device = cudaMemcpyDeviceToDevice;

int failures = 0;
sight* seen = nullptr;
cudaStream_t stream = nullptr;
int values[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

// An element of `table` as both files' kernels read it, or -1 if they differ.
int element(int index, cudaStream_t on = nullptr) {
  OK(main_run(seen, 0, on));
  const int own = seen->table[index];
  OK(other_run(seen, 0, on));
  return own == seen->table[index] ? own : -1;
}

void by_symbol() {
  OK(cudaMemcpyToSymbol(table, values, sizeof values));
  EXPECT(element(15) == 16);
  OK(cudaMemcpyToSymbolAsync(table, &values[4], 4, 8, to_device, stream));
  EXPECT(element(2, stream) == 5 && element(3, stream) == 4);
  OK(cudaMemcpyToSymbol(deep::scale<int, 2>, values, 8));
  OK(cudaMemcpyToSymbol(apart, values, 4));
  OK(other_run(seen, 0, nullptr));
  EXPECT(seen->scale == 2 && seen->apart == 0);

  int* buffer = nullptr;
  int* pinned = nullptr;
  OK(cudaMalloc(&buffer, sizeof values));
  OK(cudaMallocHost(&pinned, sizeof values));
  OK(cudaMemcpy(buffer, values, sizeof values, to_device));
  OK(cudaMemcpyToSymbol(table, buffer + 8, 4, 0, on_device));
  EXPECT(element(0) == 9);
  OK(cudaMemcpyAsync(pinned, buffer + 11, 4, to_host, stream));
  OK(cudaMemcpyToSymbolAsync(table, pinned, 4, 0, cudaMemcpyDefault, stream));
  EXPECT(element(0, stream) == 12);

  EXPECT(cudaMemcpyToSymbol(table, values, 8, 60) == cudaErrorInvalidValue);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(table, values, 8, 0, to_host) == cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaGetLastError() == cudaErrorInvalidMemcpyDirection);
  OK(cudaMemcpyToSymbol(uneven, values, 8));
  OK(cudaMemcpyToSymbol(uneven, values, 8));
}

void by_address() {
  int* address = nullptr;
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), table));
  OK(cudaMemset(address, 0, sizeof values));
  EXPECT(element(15) == 0);
  OK(cudaMemcpy(address + 1, &values[6], 4, to_device));
  EXPECT(element(1) == 7);
  OK(cudaMemcpyAsync(address + 2, address + 1, 4, on_device, stream));
  OK(cudaMemsetAsync(address + 3, 1, 1, stream));
  EXPECT(element(2, stream) == 7 && element(3, stream) == 1);
  OK(cudaMemcpy2D(address + 4, 16, values, 8, 8, 2, to_device));
  EXPECT(element(5) == 2 && element(6) == 0 && element(9) == 4);
  OK(cudaMemset3DAsync(make_cudaPitchedPtr(address, 16, 16, 2), 2, make_cudaExtent(1, 2, 2), stream));
  EXPECT(element(12, stream) == 2);
  OK(cudaMemcpyPeer(address + 13, 0, address + 1, 0, 4));
  EXPECT(element(13) == 7);
#if CUDART_VERSION >= 13000
  void* to = address + 14;
  const void* from = &values[9];
  size_t size = 4;
  size_t first = 0;
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  OK(cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &first, 1, stream));
  EXPECT(element(14, stream) == 10);
#endif
}

// As with CUDA alone, a replay reads the source again.
void in_a_graph() {
  int source = 20;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMemcpyToSymbolAsync(table, &source, 4, 0, to_device, stream));
  OK(cudaMemcpyToSymbolAsync("table", &source, 4, 4, to_device, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&runnable, graph, 0));
  source = 21;
  OK(cudaGraphLaunch(runnable, stream));
  EXPECT(element(0, stream) == 21 && element(1, stream) == 21);
  OK(cudaGraphExecDestroy(runnable));
  OK(cudaGraphDestroy(graph));
}

void read_back() {
  int value = 0;
  OK(other_run(seen, 5, nullptr));
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  EXPECT(value == 105);
  OK(cudaMemcpyFromSymbolAsync(&value, sums, 4, 4, to_host, stream));
  OK(cudaStreamSynchronize(stream));
  EXPECT(value == 5);

  void* address = nullptr;
  OK(cudaGetSymbolAddress(&address, counter));
  OK(cudaMemset(address, 0, 4));
  OK(other_run(seen, 3, nullptr));
  OK(cudaMemcpy(&value, address, 4, to_host));
  EXPECT(value == 3);

  OK(main_run(seen, 3, nullptr));
  EXPECT(cudaMemcpyFromSymbol(&value, counter, 4) == cudaErrorIllegalState);
  EXPECT(cudaGetLastError() != cudaSuccess);
  OK(cudaMemcpyToSymbol(counter, &values[6], 4));
}

void refused_arguments() {
  int value = 0;
  size_t size = 0;
  void* address = nullptr;
  const char* name = "lonely";
  int* pointer = lonely;
  OK(cudaMemcpyToSymbol("lonely", values, 8));
  OK(cudaMemcpyFromSymbol(&value, &lonely, 4, 4));
  EXPECT(value == 2);
  OK(cudaMemcpyToSymbolAsync(pointer, &values[8], 4, 0, to_device, stream));
  OK(cudaMemcpyFromSymbolAsync(&value, name, 4, 0, to_host, stream));
  OK(cudaStreamSynchronize(stream));
  EXPECT(value == 9);
  OK(cudaGetSymbolSize(&size, "deep::lonely_too"));
  OK(cudaGetSymbolAddress(&address, "lonely_too"));
  EXPECT(size == 4 && address != nullptr);
  OK(cudaGetLastError());

  const void* const arguments[] = {
    "apart",
    "no such name",
    nullptr,
    values,
#if CUDART_VERSION >= 13000  // an older runtime reads through them itself
    reinterpret_cast<const void*>(8),
    address,
#endif
  };
  for (const void* bad : arguments) {
    EXPECT(cudaMemcpyToSymbol(bad, values, 4) == cudaErrorInvalidSymbol);
    EXPECT(cudaGetLastError() == cudaErrorInvalidSymbol);
  }
  EXPECT(cudaSetDevice(1000) == cudaErrorInvalidDevice);
  OK(cudaMemcpyToSymbol("lonely", values, 8));
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
}

void in_a_late_plugin() {
  OK(cudaMemcpyToSymbol(table, values, sizeof values));
  void* plugin = dlopen("./libplugin.so", RTLD_NOW);
  if (plugin == nullptr) std::puts(dlerror()), std::exit(1);
  OK(reinterpret_cast<run_function*>(dlsym(plugin, "plugin_run"))(seen, 1, nullptr));
  EXPECT(seen->table[15] == 16 && seen->counter == 8);
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  EXPECT(value == 8);
  OK(reinterpret_cast<cudaError_t (*)(int)>(dlsym(plugin, "plugin_set"))(77));
  dlclose(plugin);
  EXPECT(element(0) == 77);
}

void after_a_reset() {
  OK(cudaDeviceReset());
  OK(cudaMallocHost(&seen, sizeof *seen));
  OK(cudaMemcpyToSymbol(table, &values[2], 4));
  EXPECT(element(0) == 3 && element(15) == 0);
}

}  // namespace

int main() {
  OK(cudaMallocHost(&seen, sizeof *seen));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (const auto part :
       {by_symbol, by_address, in_a_graph, read_back, refused_arguments, in_a_late_plugin, after_a_reset}) {
    part();
    OK(cudaGetLastError());
  }
  return failures != 0;
}
