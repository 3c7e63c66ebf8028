// A stand-in for the static CUDA runtime, on top of the fake driver. Programs that nvcc has built can be
// linked to it, and the library can wrap it. The only kernel that it runs is a probe, and a variable starts
// with the bytes of its placeholder.
#include "fake/runtime.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "fake/table.hpp"

using fake::cu;
using std::size_t;

namespace {

thread_local cudaError_t last_error = cudaSuccess;

// Each executable and library has its own runtime, which knows only its own symbols.
const char this_runtime = 0;

// CUDA 12's static runtime ignores a module that is registered after its first call.
bool is_in_use = false;

cudaError_t noted(int status) {
  return status == 0 ? cudaSuccess : last_error = static_cast<cudaError_t>(status);
}

cudaError_t range_of(const void* symbol, size_t count, size_t offset, char*& address) {
  void* base = nullptr;
  size_t size = 0;
  if (const CUresult status = fake::address_of(symbol, &base, &size, &this_runtime)) return noted(status);
  address = static_cast<char*>(base) + offset;
  return noted(offset > size || count > size - offset ? cudaErrorInvalidValue : cudaSuccess);
}

CUdeviceptr as_number(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

// A copy that waits reads its source only when the stream gets there.
cudaError_t copy(const CUDA_MEMCPY3D& asked, cudaMemcpyKind kind, cudaStream_t stream, bool waits) {
  if (kind > cudaMemcpyDefault) return noted(cudaErrorInvalidMemcpyDirection);
  if (asked.WidthInBytes == 0) return cudaSuccess;
  if (asked.dstHost == nullptr || asked.srcHost == nullptr) return noted(cudaErrorInvalidValue);
  fake::start_runtime();
  if (waits) fake::finish(stream);
  const CUresult status = fake::queue_copy(stream, asked);
  if (waits) fake::finish(stream);
  return noted(status);
}

cudaError_t fill(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return noted(
      fake::queue_fill(stream, {as_number(to), pitch, static_cast<unsigned>(value), 1, width, height}));
}

// `other_end` is the source of a write or the destination of a read.
cudaError_t copy_symbol(bool is_write, const void* symbol, const void* other_end, size_t count, size_t offset,
                        cudaMemcpyKind kind, cudaStream_t stream, bool waits) {
  char* address = nullptr;
  // A queued copy of this kind may run on into the next variable.
  const size_t checked = !waits && kind == cudaMemcpyDefault ? 0 : count;
  if (const cudaError_t status = range_of(symbol, checked, offset, address)) return status;
  if (kind == cudaMemcpyHostToHost || kind == (is_write ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
    return noted(cudaErrorInvalidMemcpyDirection);
  return copy(is_write ? fake::copy_of(address, other_end, count)
                       : fake::copy_of(const_cast<void*>(other_end), address, count),
              kind, stream, waits);
}

thread_local std::pair<dim3, cudaStream_t> next_launch;

cudaError_t launch(dim3 block, void** arguments, cudaStream_t stream) {
  is_in_use = true;
  if (block.z != probe_depth) return noted(cudaErrorNotSupported);
  return noted(fake::queue_probe(stream, *static_cast<probe*>(*arguments), &this_runtime));
}

fake::module& module_of(void** handle) { return *reinterpret_cast<fake::module*>(handle); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void*) {
  auto* const made = new fake::module;
  made->runtime = &this_runtime;
  return reinterpret_cast<void**>(made);
}
void __cudaRegisterFunction(void**, const char*, char*, const char*, int, void*, void*, void*, void*, int*) {}
void __cudaRegisterVar(void** handle, char* placeholder, char*, const char* name, int external, size_t size,
                       int, int) {
  const auto* const bytes = reinterpret_cast<const std::byte*>(placeholder);
  if (external == 0) module_of(handle).variables.push_back({placeholder, name, {bytes, bytes + size}});
}
void __cudaRegisterFatBinaryEnd(void** handle) {
  if (!is_in_use || CUDART_VERSION / 1000 != 12) fake::load(module_of(handle));
}
void __cudaUnregisterFatBinary(void** handle) {
  fake::exit_on_violations();
  fake::unload(module_of(handle));
  delete &module_of(handle);
}

cudaError_t cudaGetDeviceCount(int* count) {
  return count != nullptr ? *count = 2, cudaSuccess : noted(cudaErrorInvalidValue);
}
cudaError_t cudaSetDevice(int device) { return fake::set_device(device), cudaSuccess; }
cudaError_t cudaSetValidDevices(int* devices, int) { return fake::set_valid_device(*devices), cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return fake::finish_all(), cudaSuccess; }
cudaError_t cudaDeviceReset() { return fake::start_runtime(), fake::reset_device(), cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version) { return noted(cuDriverGetVersion(version)); }
cudaError_t cudaRuntimeGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "a fake error"; }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return fake::start_runtime(), fake::finish(stream), cudaSuccess;
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return noted(cu().EventCreate(event, flags));
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return noted(cu().EventRecordWithFlags(event, stream, 0));
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return noted(cu().StreamWaitEvent(stream, event, flags));
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  fake::start_runtime();
  return *stream = fake::new_stream(flags != cudaStreamNonBlocking), cudaSuccess;
}
cudaError_t cudaMalloc(void** memory, size_t size) {
  is_in_use = true;
  fake::start_runtime();
  return *memory = fake::new_memory(size, CU_MEMORYTYPE_DEVICE), cudaSuccess;
}
cudaError_t cudaMallocHost(void** memory, size_t size) {
  fake::start_runtime();
  return *memory = fake::new_memory(size, CU_MEMORYTYPE_HOST), cudaSuccess;
}
cudaError_t cudaHostAlloc(void** memory, size_t size, unsigned) { return cudaMallocHost(memory, size); }
cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  is_in_use = true;
  return noted(fake::address_of(symbol, address, nullptr, &this_runtime));
}
cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  void* address = nullptr;
  return noted(fake::address_of(symbol, &address, size, &this_runtime));
}

unsigned __cudaPushCallConfiguration(dim3, dim3 block, size_t, cudaStream_t stream) {
  return next_launch = {block, stream}, 0;
}
cudaError_t __cudaPopCallConfiguration(dim3*, dim3* block, size_t*, cudaStream_t* stream) {
  return std::tie(*block, *stream) = next_launch, cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  return *kernel = function, cudaSuccess;
}
char __cudaInitModule(void**) { return 1; }

#define FAKE_STREAM_CALLS(ptds, ptsz, zero)                                                               \
  static cudaStream_t named##ptsz(cudaStream_t stream) { return stream != nullptr ? stream : (zero); }    \
  cudaError_t cudaMemcpyToSymbol##ptds(const void* symbol, const void* from, size_t count, size_t offset, \
                                       cudaMemcpyKind kind) {                                             \
    return copy_symbol(true, symbol, from, count, offset, kind, zero, true);                              \
  }                                                                                                       \
  cudaError_t cudaMemcpyToSymbolAsync##ptsz(const void* symbol, const void* from, size_t count,           \
                                            size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {    \
    return copy_symbol(true, symbol, from, count, offset, kind, named##ptsz(stream), false);              \
  }                                                                                                       \
  cudaError_t cudaMemcpyFromSymbol##ptds(void* to, const void* symbol, size_t count, size_t offset,       \
                                         cudaMemcpyKind kind) {                                           \
    return copy_symbol(false, symbol, to, count, offset, kind, zero, true);                               \
  }                                                                                                       \
  cudaError_t cudaMemcpyFromSymbolAsync##ptsz(void* to, const void* symbol, size_t count, size_t offset,  \
                                              cudaMemcpyKind kind, cudaStream_t stream) {                 \
    return copy_symbol(false, symbol, to, count, offset, kind, named##ptsz(stream), false);               \
  }                                                                                                       \
  cudaError_t cudaMemcpy##ptds(void* to, const void* from, size_t count, cudaMemcpyKind kind) {           \
    return copy(fake::copy_of(to, from, count), kind, zero, true);                                        \
  }                                                                                                       \
  cudaError_t cudaMemcpyAsync##ptsz(void* to, const void* from, size_t count, cudaMemcpyKind kind,        \
                                    cudaStream_t stream) {                                                \
    return copy(fake::copy_of(to, from, count), kind, named##ptsz(stream), false);                        \
  }                                                                                                       \
  cudaError_t cudaMemcpy2D##ptds(void* to, size_t to_pitch, const void* from, size_t from_pitch,          \
                                 size_t width, size_t height, cudaMemcpyKind kind) {                      \
    return copy(fake::copy_of(to, from, width, height, to_pitch, from_pitch), kind, zero, true);          \
  }                                                                                                       \
  cudaError_t cudaMemcpy2DAsync##ptsz(void* to, size_t to_pitch, const void* from, size_t from_pitch,     \
                                      size_t width, size_t height, cudaMemcpyKind kind,                   \
                                      cudaStream_t stream) {                                              \
    return copy(fake::copy_of(to, from, width, height, to_pitch, from_pitch), kind, named##ptsz(stream),  \
                false);                                                                                   \
  }                                                                                                       \
  cudaError_t cudaMemset##ptds(void* to, int value, size_t count) {                                       \
    return fill(to, 0, value, count, 1, zero);                                                            \
  }                                                                                                       \
  cudaError_t cudaMemsetAsync##ptsz(void* to, int value, size_t count, cudaStream_t stream) {             \
    return fill(to, 0, value, count, 1, named##ptsz(stream));                                             \
  }                                                                                                       \
  cudaError_t cudaMemset2DAsync##ptsz(void* to, size_t pitch, int value, size_t width, size_t height,     \
                                      cudaStream_t stream) {                                              \
    return fill(to, pitch, value, width, height, named##ptsz(stream));                                    \
  }                                                                                                       \
  cudaError_t cudaLaunchKernel##ptsz(const void*, dim3, dim3 block, void** arguments, size_t,             \
                                     cudaStream_t stream) {                                               \
    return launch(block, arguments, named##ptsz(stream));                                                 \
  }                                                                                                       \
  cudaError_t __cudaLaunchKernel##ptsz(const void*, dim3, dim3 block, void** arguments, size_t,           \
                                       cudaStream_t stream) {                                             \
    return launch(block, arguments, named##ptsz(stream));                                                 \
  }

// On Windows the wrappers need every call that they stand for.
#ifdef _WIN32
#define FAKE_MISSING(name)                            \
  cudaError_t missing_##name() __asm__("cuda" #name); \
  cudaError_t missing_##name() { return noted(cudaErrorNotSupported); }
#define FAKE_PLAIN(name) FAKE_MISSING(name) FAKE_MISSING(name##_ptds)
#define FAKE_PAIR(name) FAKE_PLAIN(name) FAKE_MISSING(name##Async) FAKE_MISSING(name##Async_ptsz)
// clang-format off
FAKE_PAIR(Memcpy3D) FAKE_PAIR(Memcpy3DPeer) FAKE_PAIR(MemcpyFromArray)
FAKE_PAIR(Memcpy2DFromArray) FAKE_PLAIN(Memset2D) FAKE_PAIR(Memset3D) FAKE_MISSING(MemcpyPeer)
FAKE_MISSING(MemcpyPeerAsync) FAKE_MISSING(GraphAddMemcpyNode) FAKE_MISSING(GraphMemcpyNodeSetParams)
FAKE_MISSING(GraphMemsetNodeSetParams) FAKE_MISSING(GraphExecMemcpyNodeSetParams)
FAKE_MISSING(GraphExecMemsetNodeSetParams)
#define FAKE_SYMBOL_NODE(name) FAKE_MISSING(name##ToSymbol) FAKE_MISSING(name##FromSymbol)
FAKE_SYMBOL_NODE(GraphAddMemcpyNode) FAKE_SYMBOL_NODE(GraphMemcpyNodeSetParams) FAKE_SYMBOL_NODE(GraphExecMemcpyNodeSetParams)
// clang-format on
#endif

                            FAKE_STREAM_CALLS(, , cudaStreamLegacy)
                                FAKE_STREAM_CALLS(_ptds, _ptsz, cudaStreamPerThread)
}

#include "fake/runtime_graphs.hpp"
