// The library's whole view of CUDA: a table of driver functions, looked up at run time so that a program
// starts on a machine with no driver. Device addresses are good in every copy of the CUDA runtime, so the
// library needs no runtime of its own. Each function is asked for in a fixed version, whatever the toolkit.
#pragma once

#include <cuda.h>

#include <cstddef>

namespace cuconst::transfer {

// CUmemcpyAttributes, which toolkits before 12.8 lack.
struct copy_attributes {
  enum : int { in_stream_order = 1, during_the_call = 2 } source_order;
  int location_hints[4];
  unsigned flags;
};

// X(member, CUDA's name, version, parameters...)
#define CUCONST_DRIVER_FUNCTIONS(X)                                                                        \
  X(init, cuInit, 2000, unsigned)                                                                          \
  X(error_text, cuGetErrorString, 6000, CUresult, const char**)                                            \
  X(device_count, cuDeviceGetCount, 2000, int*)                                                            \
  X(device_attribute, cuDeviceGetAttribute, 2000, int*, CUdevice_attribute, CUdevice)                      \
  X(primary_state, cuDevicePrimaryCtxGetState, 7000, CUdevice, unsigned*, int*)                            \
  X(primary_retain, cuDevicePrimaryCtxRetain, 7000, CUcontext*, CUdevice)                                  \
  X(primary_release, cuDevicePrimaryCtxRelease, 11000, CUdevice)                                           \
  X(current_context, cuCtxGetCurrent, 4000, CUcontext*)                                                    \
  X(current_device, cuCtxGetDevice, 2000, CUdevice*)                                                       \
  X(context_id, cuCtxGetId, 12000, CUcontext, unsigned long long*)                                         \
  X(push_context, cuCtxPushCurrent, 4000, CUcontext)                                                       \
  X(pop_context, cuCtxPopCurrent, 4000, CUcontext*)                                                        \
  X(wait_for_context, cuCtxSynchronize, 2000, void)                                                        \
  X(create_stream, cuStreamCreate, 2000, CUstream*, unsigned)                                              \
  X(destroy_stream, cuStreamDestroy, 4000, CUstream)                                                       \
  X(stream_context, cuStreamGetCtx, 9020, CUstream, CUcontext*)                                            \
  X(stream_id, cuStreamGetId, 12000, CUstream, unsigned long long*)                                        \
  X(wait_for_stream, cuStreamSynchronize, 2000, CUstream)                                                  \
  X(capture_info, cuStreamGetCaptureInfo, 11030, CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,  \
    const CUgraphNode**, std::size_t*)                                                                     \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010, CUstreamCaptureMode*)                 \
  X(create_event, cuEventCreate, 2000, CUevent*, unsigned)                                                 \
  X(record_event, cuEventRecordWithFlags, 11010, CUevent, CUstream, unsigned)                              \
  X(query_event, cuEventQuery, 2000, CUevent)                                                              \
  X(wait_for_event, cuStreamWaitEvent, 3020, CUstream, CUevent, unsigned)                                  \
  X(allocate_pinned, cuMemHostAlloc, 2020, void**, std::size_t, unsigned)                                  \
  X(free_pinned, cuMemFreeHost, 2000, void*)                                                               \
  X(allocate, cuMemAlloc, 3020, CUdeviceptr*, std::size_t)                                                 \
  X(free, cuMemFree, 3020, CUdeviceptr)                                                                    \
  X(pointer_attributes, cuPointerGetAttributes, 7000, unsigned, CUpointer_attribute*, void**, CUdeviceptr) \
  X(allocation_of, cuMemGetAddressRange, 3020, CUdeviceptr*, std::size_t*, CUdeviceptr)                    \
  X(copy, cuMemcpyAsync, 4000, CUdeviceptr, CUdeviceptr, std::size_t, CUstream)                            \
  X(upload, cuMemcpyHtoDAsync, 3020, CUdeviceptr, const void*, std::size_t, CUstream)                      \
  X(download, cuMemcpyDtoHAsync, 3020, void*, CUdeviceptr, std::size_t, CUstream)                          \
  X(write_words, cuStreamBatchMemOp, 11070, CUstream, unsigned, CUstreamBatchMemOpParams*, unsigned)       \
  X(create_user_object, cuUserObjectCreate, 11030, CUuserObject*, void*, CUhostFn, unsigned, unsigned)     \
  X(release_user_object, cuUserObjectRelease, 11030, CUuserObject, unsigned)                               \
  X(give_to_graph, cuGraphRetainUserObject, 11030, CUgraph, CUuserObject, unsigned, unsigned)              \
  X(load_module, cuModuleLoadData, 2000, CUmodule*, const void*)                                           \
  X(unload_module, cuModuleUnload, 2000, CUmodule)                                                         \
  X(module_function, cuModuleGetFunction, 2000, CUfunction*, CUmodule, const char*)                        \
  X(module_variable, cuModuleGetGlobal, 3020, CUdeviceptr*, std::size_t*, CUmodule, const char*)           \
  X(launch, cuLaunchKernel, 4000, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    unsigned, CUstream, void**, void**)

// These are null where the driver is too old.
#define CUCONST_OPTIONAL_DRIVER_FUNCTIONS(X)                                                         \
  X(record_context, cuCtxRecordEvent, 12050, CUcontext, CUevent)                                     \
  X(copy_batch_12, cuMemcpyBatchAsync, 12080, CUdeviceptr*, CUdeviceptr*, std::size_t*, std::size_t, \
    copy_attributes*, std::size_t*, std::size_t, std::size_t*, CUstream)                             \
  X(copy_batch_13, cuMemcpyBatchAsync, 13000, CUdeviceptr*, CUdeviceptr*, std::size_t*, std::size_t, \
    copy_attributes*, std::size_t*, std::size_t, CUstream)

struct driver {
#define CUCONST_MEMBER(member, name, version, ...) CUresult (*member)(__VA_ARGS__) = nullptr;
  CUCONST_DRIVER_FUNCTIONS(CUCONST_MEMBER)
  CUCONST_OPTIONAL_DRIVER_FUNCTIONS(CUCONST_MEMBER)
#undef CUCONST_MEMBER

  int devices = 0;

  // Throws a failure that says what could not be done, as in "could not `action`".
  void check(CUresult status, const char* action) const {
    if (status != CUDA_SUCCESS) fail(status, action);
  }
  [[noreturn]] void fail(CUresult status, const char* action) const;

  // Whether the device's primary context is running.
  bool is_started(CUdevice device) const;

  // Waits for a stream's work.
  CUresult finish(CUstream stream) const;
};

// While another thread captures a graph, allocating, waiting and querying an event are forbidden, and end its
// capture. This allows them for a scope.
class relaxed_capture {
 public:
  explicit relaxed_capture(const driver& cuda) : cuda_(cuda) { cuda_.exchange_capture_mode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { cuda_.exchange_capture_mode(&mode_); }

 private:
  const driver& cuda_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// Opens and initialises the driver. Throws a failure if there is none, if it is too old or if it has no
// device.
driver load_driver(const char* library);

inline bool is_default(CUstream stream) {
  return stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

inline CUdeviceptr as_address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace cuconst::transfer
