// The calls that came with HIP 6 and 7. The headers may be older, so their structs are written out here. The
// engine never changes a HIP node's arguments, so these point into the program's own.
#include "nodes.hpp"

namespace CUCONST_LIB {
namespace wrappers {

// hipMemcpy3DPeerParms
struct peer_3d_copy {
  hipArray_t srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  int srcDevice;
  hipArray_t dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  int dstDevice;
  hipExtent extent;
};

// The start of hipLaunchConfig_t and of HIP_LAUNCH_CONFIG.
struct launch_shape {
  unsigned sizes[8];
  stream_t stream;
};

// The start of hipGraphNodeParams. A memset's parameters begin with its target.
struct typed_node {
  hipGraphNodeType type;
  int reserved[3];
  struct copying {
    int reserved[4];
    hipMemcpy3DParms of;
  };
  union {
    hipKernelNodeParams kernel;
    void* filled;
    copying copy;
  };
};

#if HIP_VERSION >= 70100000
static_assert(sizeof(peer_3d_copy) == sizeof(hipMemcpy3DPeerParms));
static_assert(offsetof(launch_shape, stream) == offsetof(hipLaunchConfig_t, stream) &&
              offsetof(launch_shape, stream) == offsetof(HIP_LAUNCH_CONFIG, hStream));
static_assert(offsetof(typed_node, copy.of) == offsetof(hipGraphNodeParams, memcpy.copyParams));
#endif

namespace {

cuconst_route route_in(const launch_shape* shape) {
  return route(legacy, CUCONST_IN_ORDER, shape != nullptr ? shape->stream : nullptr);
}

template <class... Parameters, class... Arguments>
status set_typed_node(const graph_step& step, typed_node* node, status (*real)(Parameters...),
                      Arguments&... arguments) {
  const hipGraphNodeType type = node != nullptr ? node->type : hipGraphNodeTypeEmpty;
  if (type == hipGraphNodeTypeMemcpy)
    return around(step, ends_in_3d(node->copy.of), legacy, real, arguments...);
  if (type == hipGraphNodeTypeMemset)
    return around(step, {somewhere_after(&node->filled)}, legacy, real, arguments...);
  if (type != hipGraphNodeTypeKernel) return real(arguments...);
  return launch_by_engine(node->kernel.func, nullptr, only_naming(), legacy, real, arguments...);
}

}  // namespace

CUCONST_WRAP(hipMemcpy3DPeer, (const peer_3d_copy* copy),
             return transfer(copied_ends<peer_3d_copy>(copy, ends_in_3d), legacy, CUCONST_IN_ORDER, nullptr,
                             real, copy))
CUCONST_WRAP(hipMemcpy3DPeerAsync, (const peer_3d_copy* copy, stream_t stream),
             return transfer(copied_ends<peer_3d_copy>(copy, ends_in_3d), legacy, CUCONST_IN_ORDER, stream,
                             real, copy, stream))
CUCONST_WRAP(hipMemcpyAtoD, (void* to, void* from, size_t offset, size_t count),
             return transfer(ends{{&to, count}}, legacy, CUCONST_IN_ORDER, nullptr, real, to, from, offset,
                             count))

CUCONST_WRAP(hipLaunchKernelExC, (const launch_shape* shape, const void* function, void** arguments),
             return launch_by_engine(function, nullptr, route_in(shape), legacy, real, shape, function,
                                     arguments))
CUCONST_WRAP(hipDrvLaunchKernelEx,
             (const launch_shape* shape, void* function, void** arguments, void** extra),
             return launch_by_engine(nullptr, nullptr, route_in(shape), legacy, real, shape, function,
                                     arguments, extra))
CUCONST_WRAP(hipModuleLaunchCooperativeKernel,
             (void* function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,
              unsigned block_z, unsigned shared, stream_t stream, void** arguments),
             return launch_by_engine(nullptr, nullptr, route(legacy, CUCONST_IN_ORDER, stream), legacy, real,
                                     function, x, y, z, block_x, block_y, block_z, shared, stream, arguments))

// Changing a graph's node takes no context, and passing one is harmless.
#define CUCONST_NEWER_HIP_NODES(api, front, back, step, parameters, arguments)                         \
  CUCONST_WRAP(api##front##back, (CUCONST_LIST parameters, typed_node * given),                        \
               return set_typed_node(step, given, real, CUCONST_LIST arguments, given))                \
  CUCONST_WRAP(api##Drv##front##Memcpy##back,                                                          \
               (CUCONST_LIST parameters, const HIP_MEMCPY3D* copy, void* context),                     \
               return around(step, copied_ends<HIP_MEMCPY3D>(copy, ends_in_driver_copy), legacy, real, \
                             CUCONST_LIST arguments, copy, context))                                   \
  CUCONST_WRAP(                                                                                        \
      api##Drv##front##Memset##back, (CUCONST_LIST parameters, void* fill, void* context),             \
      return around(step, ends{somewhere_after(fill)}, legacy, real, CUCONST_LIST arguments, fill, context))
CUCONST_FOR_NODE_CALLS(CUCONST_NEWER_HIP_NODES, hip)

}  // namespace wrappers
}  // namespace CUCONST_LIB
