// The functions of NVIDIA's driver that this folder calls. They are looked up at run time, so that a program
// starts on a machine with no driver, and each in a fixed version, whatever the toolkit. Device addresses are
// good in every copy of the CUDA runtime, so the library needs no runtime of its own.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <string>

#include "../failure.hpp"

namespace CUCONST_LIB {

// CUmemcpyAttributes, which toolkits before 12.8 lack.
struct batch_attributes {
  enum : int { in_stream_order = 1, during_the_call = 2 } source_order;
  int location_hints[4];
  unsigned flags;
};
#if CUDA_VERSION >= 12080
static_assert(sizeof(batch_attributes) == sizeof(CUmemcpyAttributes));
static_assert(int{batch_attributes::in_stream_order} == CU_MEMCPY_SRC_ACCESS_ORDER_STREAM);
static_assert(int{batch_attributes::during_the_call} == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL);
#endif

// CUgraphEdgeData and CUDA_KERNEL_NODE_PARAMS_v2, which toolkits before 12.3 and 12.0 lack.
using edge_data = unsigned long long;
struct kernel_node {
  CUfunction function;
  unsigned shape[7];
  void** arguments;
  void* more[3];
};
#if CUDA_VERSION >= 12030
static_assert(sizeof(edge_data) == sizeof(CUgraphEdgeData) &&
              sizeof(kernel_node) == sizeof(CUDA_KERNEL_NODE_PARAMS));
#endif

// X(name without "cu", version, parameters...). The prefix is left out because cuda.h renames some of the
// names.
#define CUCONST_DRIVER_FUNCTIONS(X)                                                                          \
  X(Init, 2000, unsigned)                                                                                    \
  X(GetErrorString, 6000, CUresult, const char**)                                                            \
  X(DeviceGetCount, 2000, int*)                                                                              \
  X(DeviceGetAttribute, 2000, int*, int, CUdevice)                                                           \
  X(DevicePrimaryCtxGetState, 7000, CUdevice, unsigned*, int*)                                               \
  X(DevicePrimaryCtxRetain, 7000, CUcontext*, CUdevice)                                                      \
  X(DevicePrimaryCtxRelease, 11000, CUdevice)                                                                \
  X(CtxGetCurrent, 4000, CUcontext*)                                                                         \
  X(CtxGetDevice, 2000, CUdevice*)                                                                           \
  X(CtxGetId, 12000, CUcontext, unsigned long long*)                                                         \
  X(CtxPushCurrent, 4000, CUcontext)                                                                         \
  X(CtxPopCurrent, 4000, CUcontext*)                                                                         \
  X(StreamCreate, 2000, CUstream*, unsigned)                                                                 \
  X(StreamDestroy, 4000, CUstream)                                                                           \
  X(StreamGetCtx, 9020, CUstream, CUcontext*)                                                                \
  X(StreamGetId, 12000, CUstream, unsigned long long*)                                                       \
  X(StreamGetFlags, 5050, CUstream, unsigned*)                                                               \
  X(StreamBeginCapture, 10010, CUstream, CUstreamCaptureMode)                                                \
  X(StreamEndCapture, 10000, CUstream, CUgraph*)                                                             \
  X(LaunchHostFunc, 10000, CUstream, CUhostFn, void*)                                                        \
  X(StreamSynchronize, 2000, CUstream)                                                                       \
  X(StreamGetCaptureInfo, 11030, CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,                    \
    const CUgraphNode**, std::size_t*)                                                                       \
  X(StreamUpdateCaptureDependencies, 11030, CUstream, CUgraphNode*, std::size_t, unsigned)                   \
  X(ThreadExchangeStreamCaptureMode, 10010, CUstreamCaptureMode*)                                            \
  X(EventCreate, 2000, CUevent*, unsigned)                                                                   \
  X(EventDestroy, 4000, CUevent)                                                                             \
  X(EventRecordWithFlags, 11010, CUevent, CUstream, unsigned)                                                \
  X(EventQuery, 2000, CUevent)                                                                               \
  X(StreamWaitEvent, 3020, CUstream, CUevent, unsigned)                                                      \
  X(MemHostAlloc, 2020, void**, std::size_t, unsigned)                                                       \
  X(MemFreeHost, 2000, void*)                                                                                \
  X(MemAlloc, 3020, CUdeviceptr*, std::size_t)                                                               \
  X(MemFree, 3020, CUdeviceptr)                                                                              \
  X(MemFreeAsync, 11020, CUdeviceptr, CUstream)                                                              \
  X(PointerGetAttributes, 7000, unsigned, CUpointer_attribute*, void**, CUdeviceptr)                         \
  X(MemGetAddressRange, 3020, CUdeviceptr*, std::size_t*, CUdeviceptr)                                       \
  X(MemcpyAsync, 4000, CUdeviceptr, CUdeviceptr, std::size_t, CUstream)                                      \
  X(MemcpyHtoDAsync, 3020, CUdeviceptr, const void*, std::size_t, CUstream)                                  \
  X(MemcpyDtoHAsync, 3020, void*, CUdeviceptr, std::size_t, CUstream)                                        \
  X(StreamBatchMemOp, 11070, CUstream, unsigned, CUstreamBatchMemOpParams*, unsigned)                        \
  X(GraphAddMemcpyNode, 10000, CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t, const CUDA_MEMCPY3D*, \
    CUcontext)                                                                                               \
  X(GraphAddMemsetNode, 10000, CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t,                       \
    const CUDA_MEMSET_NODE_PARAMS*, CUcontext)                                                               \
  X(GraphAddChildGraphNode, 10000, CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t, CUgraph)          \
  X(GraphGetNodes, 10000, CUgraph, CUgraphNode*, std::size_t*)                                               \
  X(GraphNodeGetType, 10000, CUgraphNode, CUgraphNodeType*)                                                  \
  X(GraphMemcpyNodeGetParams, 10000, CUgraphNode, CUDA_MEMCPY3D*)                                            \
  X(GraphMemcpyNodeSetParams, 10000, CUgraphNode, const CUDA_MEMCPY3D*)                                      \
  X(GraphMemsetNodeGetParams, 10000, CUgraphNode, CUDA_MEMSET_NODE_PARAMS*)                                  \
  X(GraphMemsetNodeSetParams, 10000, CUgraphNode, const CUDA_MEMSET_NODE_PARAMS*)                            \
  X(GraphKernelNodeGetParams, 12000, CUgraphNode, kernel_node*)                                              \
  X(GraphChildGraphNodeGetGraph, 10000, CUgraphNode, CUgraph*)                                               \
  X(GraphNodeGetDependencies, 10000, CUgraphNode, CUgraphNode*, std::size_t*)                                \
  X(GraphNodeGetDependentNodes, 10000, CUgraphNode, CUgraphNode*, std::size_t*)                              \
  X(GraphAddDependencies, 10000, CUgraph, const CUgraphNode*, const CUgraphNode*, std::size_t)               \
  X(GraphRemoveDependencies, 10000, CUgraph, const CUgraphNode*, const CUgraphNode*, std::size_t)            \
  X(GraphNodeGetEnabled, 11060, CUgraphExec, CUgraphNode, unsigned*)                                         \
  X(GraphNodeSetEnabled, 11060, CUgraphExec, CUgraphNode, unsigned)                                          \
  X(GraphDestroyNode, 10000, CUgraphNode)                                                                    \
  X(GraphDestroy, 10000, CUgraph)                                                                            \
  X(UserObjectCreate, 11030, CUuserObject*, void*, CUhostFn, unsigned, unsigned)                             \
  X(UserObjectRelease, 11030, CUuserObject, unsigned)                                                        \
  X(GraphRetainUserObject, 11030, CUgraph, CUuserObject, unsigned, unsigned)                                 \
  X(ModuleLoadData, 2000, CUmodule*, const void*)                                                            \
  X(ModuleUnload, 2000, CUmodule)                                                                            \
  X(LibraryGetModule, 12000, CUmodule*, void*)                                                               \
  X(LibraryUnload, 12000, void*)                                                                             \
  X(ModuleGetGlobal, 3020, CUdeviceptr*, std::size_t*, CUmodule, const char*)                                \
  X(ModuleGetFunction, 2000, CUfunction*, CUmodule, const char*)                                             \
  X(LaunchKernel, 4000, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
    CUstream, void**, void**)

// These are null where the driver is too old. A member's name ends in its version.
#define CUCONST_NEWER_DRIVER_FUNCTIONS(X)                                                              \
  X(StreamGetCaptureInfo, 12030, CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,              \
    const CUgraphNode**, const edge_data**, std::size_t*)                                              \
  X(GraphNodeGetDependencies, 12030, CUgraphNode, CUgraphNode*, edge_data*, std::size_t*)              \
  X(CtxFromGreenCtx, 12040, CUcontext*, void*)                                                         \
  X(StreamGetCtx, 12050, CUstream, CUcontext*, void**)                                                 \
  X(StreamGetGreenCtx, 12040, CUstream, void**)                                                        \
  X(MemcpyBatchAsync, 12080, void*, void*, std::size_t*, std::size_t, batch_attributes*, std::size_t*, \
    std::size_t, std::size_t*, CUstream)                                                               \
  X(MemcpyBatchAsync, 13000, void*, void*, std::size_t*, std::size_t, batch_attributes*, std::size_t*, \
    std::size_t, CUstream)

struct cuda_driver {
#define CUCONST_MEMBER(name, version, ...) CUresult (*name)(__VA_ARGS__) = nullptr;
#define CUCONST_NEWER_MEMBER(name, version, ...) CUresult (*name##_##version)(__VA_ARGS__) = nullptr;
  CUCONST_DRIVER_FUNCTIONS(CUCONST_MEMBER)
  CUCONST_NEWER_DRIVER_FUNCTIONS(CUCONST_NEWER_MEMBER)
#undef CUCONST_NEWER_MEMBER
#undef CUCONST_MEMBER

  // The runtime gives its errors the driver's numbers.
  void check(CUresult status, const char* action) const {
    if (status == CUDA_SUCCESS) return;
    const char* text = nullptr;
    if (GetErrorString(status, &text) != CUDA_SUCCESS || text == nullptr) text = "unknown error";
    fail_because(
        std::string("CUDA could not ") + action + ": " + text + " (error " + std::to_string(status) + ")",
        status);
  }
};

// The scatter kernel's one parameter.
struct scatter_block {
  static constexpr std::size_t most_targets = 64;
  // A shorter parameter launches faster, so there is a kernel for each of these sizes.
  static constexpr std::size_t sizes[] = {32, 1024, 4096};

  CUdeviceptr source;  // 0 if the value is in `value`
  unsigned long long size;
  CUdeviceptr targets[most_targets];
  std::byte value[4096 - 16 - 8 * most_targets];
};
static_assert(offsetof(scatter_block, targets) == 16 && offsetof(scatter_block, value) == 528,
              "the kernel has these offsets");

struct scatter_kernels {
  CUfunction by_size[3];
};

// It is written in PTX and compiled by the driver, so the library needs no nvcc and runs on any card.
// blockIdx.x picks the target. Each thread copies every (gridDim.y * blockDim.x)th byte.
constexpr const char* scatter_body = R"(
{
  .reg .pred %done, %inline;
  .reg .b16 %byte;
  .reg .b32 %a, %b, %c;
  .reg .b64 %block, %source, %size, %target, %i, %step, %at;

  mov.u64 %block, block;
  ld.param.u64 %source, [block];
  ld.param.u64 %size, [block+8];
  mov.u32 %a, %ctaid.x;
  mad.wide.u32 %at, %a, 8, %block;
  ld.param.u64 %target, [%at+16];
  setp.eq.u64 %inline, %source, 0;

  mov.u32 %a, %ctaid.y;
  mov.u32 %b, %ntid.x;
  mov.u32 %c, %tid.x;
  mad.lo.u32 %c, %a, %b, %c;
  cvt.u64.u32 %i, %c;
  mov.u32 %a, %nctaid.y;
  mul.wide.u32 %step, %a, %b;
NEXT:
  setp.ge.u64 %done, %i, %size;
  @%done ret;
  add.u64 %at, %block, %i;
  add.u64 %at, %at, 528;
  @%inline ld.param.u8 %byte, [%at];
  add.u64 %at, %source, %i;
  @!%inline ld.global.u8 %byte, [%at];
  add.u64 %at, %target, %i;
  st.global.u8 [%at], %byte;
  add.u64 %i, %i, %step;
  bra NEXT;
}
)";

}  // namespace CUCONST_LIB
