// The part of the CUDA runtime that the cases use, made of a trace. If a case calls another function, add it
// here, and its parameters to the table in trace.cpp if they matter.
#include <cstdlib>

#include "player.hpp"

namespace trace = cuconst::tool::trace;
using std::size_t;
using trace::play;

namespace {

// CUDA's headers are left out, since they differ between toolkits in which of these they declare.
struct dimensions {
  unsigned x, y, z;
};

struct {
  dimensions grid, block;
  size_t shared;
  void* stream;
} configuration;

}  // namespace

extern "C" {

// What nvcc's generated code calls. The trace has none of these.

void* __cudaRegisterFatBinary(void* wrapper) {
  trace::note_module(wrapper);
  return wrapper;
}
void __cudaRegisterFatBinaryEnd(void*) {}
void __cudaUnregisterFatBinary(void*) { trace::play_driver_calls(); }
char __cudaInitModule(void*) { return 1; }
void __cudaRegisterVar(void*, char*, char*, const char* name) { trace::note_device_name(name); }
void __cudaRegisterFunction(void*, char*, char*, const char* name) { trace::note_device_name(name); }

int __cudaPushCallConfiguration(dimensions grid, dimensions block, size_t shared, void* stream) {
  configuration = {grid, block, shared, stream};
  return 0;
}
int __cudaPopCallConfiguration(dimensions* grid, dimensions* block, size_t* shared, void** stream) {
  *grid = configuration.grid;
  *block = configuration.block;
  *shared = configuration.shared;
  *stream = configuration.stream;
  return 0;
}
int __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return 0;
}
const char* cudaGetErrorName(int) { return "of a trace"; }
// link.flags asks for this one, which would otherwise bring the real runtime in.
int cudaDriverGetVersion(int* version) { return *version = 0; }

// What the trace has.

int cudaLaunchKernel(void* kernel, dimensions grid, dimensions block, void** arguments, size_t shared,
                     void* stream) {
  return trace::play_packed(__func__, trace::packed(kernel, grid, block, arguments, shared, stream).data(),
                            arguments);
}
int cudaGetLastError() { return play(__func__); }
int cudaDeviceSynchronize() { return play(__func__); }
int cudaDeviceReset() { return play(__func__); }
int cudaMalloc(void** address, size_t size) { return play(__func__, address, size); }
int cudaFree(void* address) { return play(__func__, address); }
int cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  *pointer = std::malloc(size);
  return play(__func__, pointer, size, flags);
}
int cudaFreeHost(void* pointer) {
  const int result = play(__func__, pointer);
  std::free(pointer);
  return result;
}
int cudaStreamCreateWithFlags(void** stream, unsigned flags) { return play(__func__, stream, flags); }
int cudaStreamDestroy(void* stream) { return play(__func__, stream); }
int cudaStreamSynchronize(void* stream) { return play(__func__, stream); }
int cudaEventCreateWithFlags(void** event) { return play(__func__, event); }
int cudaEventRecord() { return play(__func__); }
int cudaStreamWaitEvent() { return play(__func__); }
int cudaStreamBeginCapture() { return play(__func__); }
int cudaStreamEndCapture(void* stream, void** graph) { return play(__func__, stream, graph); }
int cudaGraphInstantiate(void** executable) { return play(__func__, executable); }
int cudaGraphLaunch() { return play(__func__); }
int cudaGetSymbolAddress(void** address, void* symbol) { return play(__func__, address, symbol); }
int cudaGetSymbolSize(size_t* size, void* symbol) { return play(__func__, size, symbol); }
int cudaMemcpy(void* to, void* from, size_t size, int kind) { return play(__func__, to, from, size, kind); }
int cudaMemcpyFromSymbol(void* to, void* symbol, size_t size, size_t offset, int kind) {
  return play(__func__, to, symbol, size, offset, kind);
}
int cudaMemcpyToSymbol(void* symbol, void* from, size_t size, size_t offset, int kind) {
  return play(__func__, symbol, from, size, offset, kind);
}
int cudaMemcpyToSymbolAsync(void* symbol, void* from, size_t size, size_t offset, int kind, void* stream) {
  return play(__func__, symbol, from, size, offset, kind, stream);
}

// Other names for the same: CUDA 13's for <<<>>>, and those of the per-thread default stream.
#define CUCONST_ALSO(name, function) [[gnu::alias(#function)]] decltype(function) name
CUCONST_ALSO(__cudaLaunchKernel, cudaLaunchKernel);
CUCONST_ALSO(__cudaLaunchKernel_ptsz, cudaLaunchKernel);
CUCONST_ALSO(cudaLaunchKernel_ptsz, cudaLaunchKernel);
CUCONST_ALSO(cudaMemcpy_ptds, cudaMemcpy);
CUCONST_ALSO(cudaMemcpyToSymbolAsync_ptsz, cudaMemcpyToSymbolAsync);
CUCONST_ALSO(cudaStreamSynchronize_ptsz, cudaStreamSynchronize);
}
