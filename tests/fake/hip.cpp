// A stand-in for HIP's runtime, on top of the fake driver. The only kernel that it runs is a probe. It
// has the habits that HIP's source shows: every call overwrites the last error, a copy from or to ordinary
// host memory waits for its stream, the legacy stream has no handle, and a destroyed stream's handle comes
// back. Those that came with later versions depend on `machine::hip_version`.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstring>
#include <tuple>
#include <utility>

#include "fake/state.hpp"
#include "fake/table.hpp"

namespace fake {
namespace {

thread_local int last_error = 0;
thread_local hipEvent_t last_queried = nullptr;  // since the last record
thread_local int queries_in_a_row = 0;

// The body of a call, which first starts the thread's device.
template <class Body>
hipError_t entry(Body body) {
  const lock held;
  if (now().spec.devices == 0) return static_cast<hipError_t>(last_error = hipErrorInvalidDevice);
  start_runtime();
  return static_cast<hipError_t>(last_error = body());
}
#define FAKE_ENTRY(...) return fake::entry([&]() -> int { __VA_ARGS__; })

CUstream as_cuda(hipStream_t stream) {
  const auto same = reinterpret_cast<CUstream>(stream);
  if (same == CU_STREAM_LEGACY) violation("HIP has no handle for the legacy stream");
  return same != nullptr ? same : CU_STREAM_LEGACY;
}
CUevent as_cuda(hipEvent_t event) { return reinterpret_cast<CUevent>(event); }
CUdeviceptr as_number(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

bool is_since(int version) { return now().spec.hip_version >= version; }

int find_symbol(const void* symbol, void** address, size_t* size) {
  const int status = address_of(symbol, address, size);
  return status == hipErrorNoBinaryForGpu && is_since(60000000) ? int{hipErrorInvalidKernelFile} : status;
}

// What using an event says because of the stream on which it was last recorded.
int check_last_stream(CUevent event, CUstream user) {
  CUstream last = event->last_stream;
  if (last == nullptr) return hipSuccess;
  if (!last->is_alive() && is_since(60200000)) return violation("HIP reads an event's destroyed stream");
  const bool is_apart = last->capture != nullptr && (user == nullptr || !event->is_captured);
  return is_apart && is_since(50700000) ? hipErrorStreamCaptureIsolation : hipSuccess;
}

int copy(void* to, const void* from, size_t size, hipStream_t stream) {
  if (to == nullptr || from == nullptr) return hipErrorInvalidValue;
  const allocation* target = allocation_at(to, 1);
  const bool is_pageable = target == nullptr || allocation_at(bytes_at(as_number(from)), 1) == nullptr;
  const CUresult status = target == nullptr ? cu().MemcpyDtoHAsync(to, as_number(from), size, as_cuda(stream))
                          : is_pageable
                              ? cu().MemcpyHtoDAsync(as_number(to), from, size, as_cuda(stream))
                              : cu().MemcpyAsync(as_number(to), as_number(from), size, as_cuda(stream));
  const bool waits =
      status == CUDA_SUCCESS && is_pageable && real_stream(as_cuda(stream))->capture == nullptr;
  return waits ? cu().StreamSynchronize(as_cuda(stream)) : status;
}

int copy_and_wait(void* to, const void* from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  constexpr int device_to_device_no_cu = 1024;
  if (kind > hipMemcpyDefault && (kind != device_to_device_no_cu || !is_since(60100000)))
    return hipErrorInvalidMemcpyDirection;
  const int status = copy(to, from, size, stream);
  return finish(as_cuda(stream)), status;
}

// `other_end` is the source of a write or the destination of a read.
int copy_symbol(bool is_write, const void* symbol, const void* other_end, size_t count, size_t offset,
                hipMemcpyKind kind, hipStream_t stream) {
  char* address = nullptr;
  size_t size = 0;
  if (const int status = find_symbol(symbol, reinterpret_cast<void**>(&address), &size)) return status;
  if (offset > size || count > size - offset) return hipErrorInvalidValue;
  if (kind == (is_write ? hipMemcpyDeviceToHost : hipMemcpyHostToDevice))
    return hipErrorInvalidMemcpyDirection;
  return is_write ? copy_and_wait(address + offset, other_end, count, kind, stream)
                  : copy_and_wait(const_cast<void*>(other_end), address + offset, count, kind, stream);
}

thread_local std::pair<dim3, hipStream_t> next_launch;

int launch_kernel(dim3 block, void** arguments, hipStream_t stream) {
  return block.z == probe_depth ? int{queue_probe(as_cuda(stream), *static_cast<probe*>(*arguments))}
                                : hipErrorNotSupported;
}

int add_event_node(hipGraphNode_t* made, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                   const std::function<void(CUstream)>& step) {
  const auto* const first = reinterpret_cast<const CUgraphNode*>(after);
  CUgraph_st& real = *reinterpret_cast<CUgraph>(graph);
  real.suits_any = false;
  *made = reinterpret_cast<hipGraphNode_t>(
      add_node(&real, {CU_GRAPH_NODE_TYPE_EVENT_RECORD, step}, first, count));
  return hipSuccess;
}

}  // namespace
}  // namespace fake

using fake::as_cuda;
using fake::cu;

#pragma GCC visibility push(default)
extern "C" {

// A variable can be found as soon as it is registered, and is an allocation of its own.
using fat_binary = std::list<fake::module>;
void** __hipRegisterFatBinary(const void*) { return reinterpret_cast<void**>(new fat_binary); }
void __hipRegisterFunction(void**, const void*, char*, const char*, unsigned, void*, void*, void*, void*,
                           int*) {}
void __hipRegisterVar(void** handle, const std::byte* placeholder, char*, const char* name, int, size_t size,
                      int, int) {
  fake::module& own = reinterpret_cast<fat_binary*>(handle)->emplace_back();
  own.variables.push_back({placeholder, name, {placeholder, placeholder + size}});
  fake::load(own);
}
void __hipUnregisterFatBinary(void** handle) {
  fake::exit_on_violations();
  const std::unique_ptr<fat_binary> gone(reinterpret_cast<fat_binary*>(handle));
  for (const fake::module& each : *gone) fake::unload(each);
}

hipError_t __hipPushCallConfiguration(dim3, dim3 block, size_t, hipStream_t stream) {
  return fake::next_launch = {block, stream}, hipSuccess;
}
hipError_t __hipPopCallConfiguration(dim3*, dim3* block, size_t*, hipStream_t* stream) {
  return std::tie(*block, *stream) = fake::next_launch, hipSuccess;
}
hipError_t hipLaunchKernel(const void*, dim3, dim3 block, void** arguments, size_t, hipStream_t stream) {
  FAKE_ENTRY(return fake::launch_kernel(block, arguments, stream));
}
hipError_t hipLaunchKernel_spt(const void*, dim3, dim3 block, void** arguments, size_t, hipStream_t stream) {
  FAKE_ENTRY(return fake::launch_kernel(block, arguments, stream != nullptr ? stream : hipStreamPerThread));
}

hipError_t hipPeekAtLastError() { return static_cast<hipError_t>(fake::last_error); }
hipError_t hipGetLastError() { return static_cast<hipError_t>(std::exchange(fake::last_error, 0)); }
const char* hipGetErrorString(hipError_t) { return "a fake error"; }

hipError_t hipGetDeviceCount(int* count) {
  FAKE_ENTRY(return count != nullptr ? int{cu().DeviceGetCount(count)} : hipErrorInvalidValue);
}
hipError_t hipRuntimeGetVersion(int* version) {
  return fake::lock(), *version = fake::now().spec.hip_version, hipSuccess;
}
hipError_t hipGetDevice(int* device) { FAKE_ENTRY(return cu().CtxGetDevice(device)); }
hipError_t hipSetDevice(int device) { FAKE_ENTRY(return fake::set_device(device), hipSuccess); }
hipError_t hipDeviceReset() { FAKE_ENTRY(return fake::reset_device(), hipSuccess); }
hipError_t hipDeviceSynchronize() { FAKE_ENTRY(return fake::finish_all(), hipSuccess); }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* card, int) {
  FAKE_ENTRY(return std::snprintf(card->gcnArchName, sizeof card->gcnArchName, "gfx90a"), hipSuccess);
}

hipError_t hipMalloc(void** memory, size_t size) {
  FAKE_ENTRY(return cu().MemAlloc(reinterpret_cast<CUdeviceptr*>(memory), size));
}
hipError_t hipFree(void* memory) { FAKE_ENTRY(return cu().MemFree(fake::as_number(memory))); }
hipError_t hipHostMalloc(void** memory, size_t size, unsigned) {
  FAKE_ENTRY(return cu().MemHostAlloc(memory, size, 0));
}
hipError_t hipHostFree(void* memory) { FAKE_ENTRY(return cu().MemFreeHost(memory)); }

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* result, const void* pointer) {
  return fake::entry([&]() -> int {
    const fake::allocation* found = fake::allocation_at(pointer, 1);
    if (found == nullptr) return hipErrorInvalidValue;
    const hipMemoryType type = found->type == CU_MEMORYTYPE_HOST ? hipMemoryTypeHost : hipMemoryTypeDevice;
    *result = {type, found->context->device, nullptr, nullptr, 0, 0};
    return hipSuccess;
  });
}
hipError_t hipPointerGetAttribute(void* result, hipPointer_attribute which, void* pointer) {
  return fake::entry([&]() -> int {
    if (fake::now().refusal != CUDA_SUCCESS) return fake::now().refusal;
    const fake::allocation* found = fake::allocation_at(pointer, 1);
    if (found == nullptr || which != HIP_POINTER_ATTRIBUTE_BUFFER_ID) return hipErrorInvalidValue;
    *static_cast<std::uint32_t*>(result) = found->id;
    return hipSuccess;
  });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  FAKE_ENTRY(return cu().StreamCreate(reinterpret_cast<CUstream*>(stream), flags));
}
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  FAKE_ENTRY(return cu().StreamGetFlags(as_cuda(stream), flags));
}
hipError_t hipStreamDestroy(hipStream_t stream) { FAKE_ENTRY(return cu().StreamDestroy(as_cuda(stream))); }
hipError_t hipStreamSynchronize(hipStream_t stream) {
  return fake::entry([&]() -> int {
    const bool ignores_mode = stream != nullptr && fake::is_since(50600000) && !fake::is_since(60100000);
    for (const CUstream_st& each : fake::now().streams) {
      if (ignores_mode && each.capture != nullptr) return fake::violation("a wait during a capture");
    }
    return cu().StreamSynchronize(as_cuda(stream));
  });
}
int hipGetStreamDeviceId(hipStream_t stream) {
  const fake::lock held;
  CUstream real = fake::real_stream(as_cuda(stream));
  return real != nullptr ? real->context->device : -1;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  CUgraph graph = nullptr;
  FAKE_ENTRY(return cu().StreamGetCaptureInfo(
      as_cuda(stream), reinterpret_cast<CUstreamCaptureStatus*>(status), nullptr, &graph, nullptr, nullptr));
}
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                      unsigned long long* id, hipGraph_t* graph,
                                      const hipGraphNode_t** frontier, size_t* count) {
  if (stream == nullptr) return hipErrorUnknown;
  FAKE_ENTRY(return cu().StreamGetCaptureInfo(
      as_cuda(stream), reinterpret_cast<CUstreamCaptureStatus*>(status), reinterpret_cast<cuuint64_t*>(id),
      reinterpret_cast<CUgraph*>(graph), reinterpret_cast<const CUgraphNode**>(frontier), count));
}
hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes, size_t count,
                                              unsigned flags) {
  FAKE_ENTRY(return cu().StreamUpdateCaptureDependencies(
      as_cuda(stream), reinterpret_cast<CUgraphNode*>(nodes), count, flags));
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  FAKE_ENTRY(return cu().ThreadExchangeStreamCaptureMode(reinterpret_cast<CUstreamCaptureMode*>(mode)));
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  FAKE_ENTRY(return cu().EventCreate(reinterpret_cast<CUevent*>(event), flags));
}
hipError_t hipEventDestroy(hipEvent_t event) { FAKE_ENTRY(return cu().EventDestroy(as_cuda(event))); }
hipError_t hipEventQuery(hipEvent_t event) {
  return fake::entry([&]() -> int {
    if (const int status = fake::check_last_stream(as_cuda(event), nullptr)) return status;
    // Whoever asks again and again is waiting, so the work must go on.
    fake::queries_in_a_row =
        std::exchange(fake::last_queried, event) == event ? fake::queries_in_a_row + 1 : 0;
    if (fake::queries_in_a_row > 8) fake::run_until(as_cuda(event)->recorded);
    return cu().EventQuery(as_cuda(event));
  });
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return fake::entry([&]() -> int {
    CUstream real = fake::real_stream(as_cuda(stream));
    fake::last_queried = nullptr;
    as_cuda(event)->last_stream = stream != nullptr ? real : nullptr;
    as_cuda(event)->is_captured = real != nullptr && real->capture != nullptr;
    return cu().EventRecordWithFlags(as_cuda(event), as_cuda(stream), 0);
  });
}
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return fake::entry([&]() -> int {
    if (const int status = fake::check_last_stream(as_cuda(event), as_cuda(stream))) return status;
    return flags == 0 ? int{cu().StreamWaitEvent(as_cuda(stream), as_cuda(event), 0)} : hipErrorInvalidValue;
  });
}
hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* made, hipGraph_t graph, const hipGraphNode_t* after,
                                      size_t count, hipEvent_t event) {
  FAKE_ENTRY(return fake::add_event_node(made, graph, after, count, fake::recording(as_cuda(event))));
}
hipError_t hipGraphAddEventWaitNode(hipGraphNode_t* made, hipGraph_t graph, const hipGraphNode_t* after,
                                    size_t count, hipEvent_t event) {
  FAKE_ENTRY(return fake::add_event_node(made, graph, after, count, fake::waiting_for(as_cuda(event))));
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module, const char* name) {
  FAKE_ENTRY(return cu().ModuleGetGlobal(reinterpret_cast<CUdeviceptr*>(address), size,
                                         reinterpret_cast<CUmodule>(module), name));
}
hipError_t hipModuleGetFunction(hipFunction_t* kernel, hipModule_t module, const char* name) {
  FAKE_ENTRY(return cu().ModuleGetFunction(reinterpret_cast<CUfunction*>(kernel),
                                           reinterpret_cast<CUmodule>(module), name));
}
hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 unsigned, unsigned, hipStream_t stream, void** arguments, void**) {
  FAKE_ENTRY(return fake::run_finder(reinterpret_cast<CUmodule>(kernel), as_cuda(stream), arguments));
}
hipError_t hipModuleUnload(hipModule_t module) {
  FAKE_ENTRY(return fake::unload_loaded(reinterpret_cast<CUmodule>(module)));
}

hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  FAKE_ENTRY(return fake::find_symbol(symbol, address, nullptr));
}
hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  void* address = nullptr;
  FAKE_ENTRY(return fake::find_symbol(symbol, &address, size));
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind, hipStream_t stream) {
  FAKE_ENTRY(return fake::copy(to, from, size, stream));
}
hipError_t hipMemcpyAsync_spt(void* to, const void* from, size_t size, hipMemcpyKind kind,
                              hipStream_t stream) {
  return hipMemcpyAsync(to, from, size, kind, stream != nullptr ? stream : hipStreamPerThread);
}
hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream) {
  FAKE_ENTRY(return fake::queue_fill(as_cuda(stream),
                                     {fake::as_number(to), 0, static_cast<unsigned>(value), 1, size, 1}));
}
hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t count, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream) {
  FAKE_ENTRY(return fake::copy_symbol(true, symbol, from, count, offset, kind, stream));
}
hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t count, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream) {
  FAKE_ENTRY(return fake::copy_symbol(false, symbol, to, count, offset, kind, stream));
}

#define FAKE_WAITING_COPIES(spt, zero)                                                                 \
  hipError_t hipMemcpy##spt(void* to, const void* from, size_t size, hipMemcpyKind kind) {             \
    FAKE_ENTRY(return fake::copy_and_wait(to, from, size, kind, zero));                                \
  }                                                                                                    \
  hipError_t hipMemcpyToSymbol##spt(const void* symbol, const void* from, size_t count, size_t offset, \
                                    hipMemcpyKind kind) {                                              \
    return hipMemcpyToSymbolAsync(symbol, from, count, offset, kind, zero);                            \
  }                                                                                                    \
  hipError_t hipMemcpyFromSymbol##spt(void* to, const void* symbol, size_t count, size_t offset,       \
                                      hipMemcpyKind kind) {                                            \
    return hipMemcpyFromSymbolAsync(to, symbol, count, offset, kind, zero);                            \
  }
FAKE_WAITING_COPIES(, nullptr)
FAKE_WAITING_COPIES(_spt, hipStreamPerThread)
}
#pragma GCC visibility pop
