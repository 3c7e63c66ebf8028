// The calls that launch a kernel or a graph, name a kernel for a later launch, or end a context or a module.
#include "arguments.hpp"

namespace CUCONST_LIB {
namespace wrappers {
namespace {

// Without the optimiser, a copy in each wrapper only costs compile time.
#ifdef __OPTIMIZE__
#define CUCONST_FAST_PATH __attribute__((always_inline)) inline
#else
#define CUCONST_FAST_PATH
#endif

cuconst_route on(family caller, stream_t stream) { return route(caller, CUCONST_IN_ORDER, stream); }

// It is kept apart so that the usual case is one straight run of code. A launch is long enough to empty the
// processor's branch predictor, so each jump costs a thousandth of one.
template <class... Parameters, class... Arguments>
__attribute__((cold, noinline)) status launch_slowly(const void* kernel, stream_t stream, family caller,
                                                     status (*real)(Parameters...), Arguments... arguments) {
  return launch_by_engine(kernel, nullptr, on(caller, stream), caller, real, arguments...);
}

// The engine's `launch` for the usual case: the kernel's image is ready, and no write is in the gate.
template <class... Parameters, class... Arguments>
CUCONST_FAST_PATH status launch_kernel(const void* kernel, stream_t stream, family caller,
                                       status (*real)(Parameters...), Arguments... arguments) {
  cuconst_shortcuts& known = shortcuts();
  const auto ask_context = known.ask_context.load(std::memory_order_acquire);
  void* context = nullptr;
  if (ask_context != nullptr && ask_context(&context) == 0) {
    const cuconst_route path = on(caller, stream);
    const std::uint64_t hash = known.hash_of(known.epoch, context, path.caller, kernel);
    const std::uintptr_t key = known.key_of(context, path.stream);
    std::atomic<std::uintptr_t>& slot = known.launch_slots[known.first_slot(key)];
    std::uintptr_t empty = 0;
    if (known.ready_entry(hash) == hash && slot.compare_exchange_strong(empty, key)) {
      if (known.write_count == 0) {
        const status result = real(arguments...);
        known.leave(slot, key);
        return result;
      }
      known.leave(slot, key);
    }
  }
  return launch_slowly(kernel, stream, caller, real, arguments...);
}

}  // namespace

using kernel_node_t = CUCONST_DETAIL_GPU(KernelNodeParams);

#define CUCONST_KERNEL_LAUNCH(name, zero, kernel)                                                            \
  CUCONST_WRAP(                                                                                              \
      name, (const void* function, dim3 grid, dim3 block, void** arguments, size_t shared, stream_t stream), \
      return launch_kernel(kernel, stream, zero, real, function, grid, block, arguments, shared, stream))
#define CUCONST_GRAPH_LAUNCH(name, zero)                \
  CUCONST_WRAP(name, (void* runnable, stream_t stream), \
               return launch_by_engine(nullptr, runnable, on(zero, stream), zero, real, runnable, stream))
#define CUCONST_MODULE_LAUNCH(name, zero)                                                               \
  CUCONST_WRAP(name,                                                                                    \
               (void* function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y, \
                unsigned block_z, unsigned shared, stream_t stream, void** arguments, void** extra),    \
               return launch_kernel(nullptr, stream, zero, real, function, x, y, z, block_x, block_y,   \
                                    block_z, shared, stream, arguments, extra))

#define CUCONST_RUNTIME_LAUNCHES(api, ptds, ptsz, zero)                     \
  CUCONST_KERNEL_LAUNCH(api##LaunchKernel##ptsz, zero, function)            \
  CUCONST_KERNEL_LAUNCH(api##LaunchCooperativeKernel##ptsz, zero, function) \
  CUCONST_GRAPH_LAUNCH(api##GraphLaunch##ptsz, zero)
CUCONST_FOR_RUNTIME_STREAMS(CUCONST_RUNTIME_LAUNCHES)

#define CUCONST_NAMING(name, kernel, parameters, arguments) \
  CUCONST_WRAP(                                             \
      name, parameters,                                     \
      return launch_by_engine(kernel, nullptr, only_naming(), legacy, real, CUCONST_LIST arguments))
#define CUCONST_KERNEL_OF(node) ((node) != nullptr ? (node)->func : nullptr)
#define CUCONST_NAMINGS(api)                                                                               \
  CUCONST_NAMING(api##GetFuncBySymbol, function, (void* result, const void* function), (result, function)) \
  CUCONST_NAMING(api##GraphAddKernelNode, CUCONST_KERNEL_OF(kernel),                                       \
                 (void* node, void* graph, const void* after, size_t count, const kernel_node_t* kernel),  \
                 (node, graph, after, count, kernel))                                                      \
  CUCONST_NAMING(api##GraphKernelNodeSetParams, CUCONST_KERNEL_OF(kernel),                                 \
                 (void* node, const kernel_node_t* kernel), (node, kernel))                                \
  CUCONST_NAMING(api##GraphExecKernelNodeSetParams, CUCONST_KERNEL_OF(kernel),                             \
                 (void* runnable, void* node, const kernel_node_t* kernel), (runnable, node, kernel))      \
  CUCONST_WRAP(api##DeviceReset, (), serving_table().context_ending(nullptr, -1); return real())
CUCONST_FOR_RUNTIME(CUCONST_NAMINGS)

#define CUCONST_UNLOADING(name) \
  CUCONST_WRAP(name, (void* module), return serving_table().may_unload(module) != 0 ? real(module) : success)

#if CUCONST_DETAIL_IS_AMD
CUCONST_UNLOADING(hipModuleUnload)
CUCONST_MODULE_LAUNCH(hipModuleLaunchKernel, legacy)
CUCONST_WRAP(hipExtLaunchKernel,
             (const void* function, dim3 grid, dim3 block, void** arguments, size_t shared, stream_t stream,
              void* start, void* stop, int flags),
             return launch_kernel(function, stream, legacy, real, function, grid, block, arguments, shared,
                                  stream, start, stop, flags))
#else
// nvcc 13 turns <<<...>>> into the first of these, with a handle for the kernel.
#define CUCONST_CUDA_LAUNCHES(api, ptds, ptsz, zero)                                                         \
  CUCONST_KERNEL_LAUNCH(__##api##LaunchKernel##ptsz, zero, nullptr)                                          \
  CUCONST_WRAP(api##LaunchKernelExC##ptsz,                                                                   \
               (const cudaLaunchConfig_t* shape, const void* function, void** arguments),                    \
               return launch_kernel(function, shape != nullptr ? shape->stream : nullptr, zero, real, shape, \
                                    function, arguments))
CUCONST_FOR_RUNTIME_STREAMS(CUCONST_CUDA_LAUNCHES)
CUCONST_NAMING(cudaGetKernel, function, (void* result, const void* function), (result, function))

#define CUCONST_DRIVER_LAUNCHES(api, ptds, ptsz, zero)                                                       \
  CUCONST_MODULE_LAUNCH(api##LaunchKernel##ptsz, zero)                                                       \
  CUCONST_GRAPH_LAUNCH(api##GraphLaunch##ptsz, zero)                                                         \
  CUCONST_WRAP(api##LaunchCooperativeKernel##ptsz,                                                           \
               (void* function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,      \
                unsigned block_z, unsigned shared, stream_t stream, void** arguments),                       \
               return launch_kernel(nullptr, stream, zero, real, function, x, y, z, block_x, block_y,        \
                                    block_z, shared, stream, arguments))                                     \
  CUCONST_WRAP(api##LaunchKernelEx##ptsz,                                                                    \
               (const CUlaunchConfig* shape, void* function, void** arguments, void** extra),                \
               return launch_kernel(nullptr, shape != nullptr ? shape->hStream : nullptr, zero, real, shape, \
                                    function, arguments, extra))
CUCONST_FOR_DRIVER_STREAMS(CUCONST_DRIVER_LAUNCHES)
CUCONST_UNLOADING(cudaLibraryUnload)
CUCONST_UNLOADING(cuLibraryUnload)
CUCONST_UNLOADING(cuModuleUnload)
CUCONST_WRAP(cuDevicePrimaryCtxReset_v2, (int device),
             if (device >= 0) serving_table().context_ending(nullptr, device);
             return real(device))
CUCONST_WRAP(cuCtxDestroy_v2, (void* context),
             if (context != nullptr) serving_table().context_ending(context, 0);
             return real(context))
#endif

}  // namespace wrappers
}  // namespace CUCONST_LIB
