// The calls that add a copy or a memset to a graph by hand, or change one.
#include "nodes.hpp"

#include "symbols.hpp"

namespace CUCONST_LIB {
namespace wrappers {
namespace {

// A node that names a symbol is made from its address instead. If that is refused, `result` says why.
void* address_for_node(const void* symbol, size_t count, size_t offset, direction_t kind, bool is_write,
                       status& result) {
  const direction_t wrong_way = is_write ? cuconst::detail::to_host : cuconst::detail::to_device;
  symbol_argument meant(symbol);
  void* address = nullptr;
  result = meant.find_size(&meant.size);
  if (result == success) result = noted(meant.objection(count, offset, kind, wrong_way));
  if (result == success) result = meant.find_address(&address);
  return result == success ? static_cast<char*>(address) + offset : nullptr;
}

}  // namespace

using graph_t = CUCONST_DETAIL_GPU(Graph_t);
using runnable_t = CUCONST_DETAIL_GPU(GraphExec_t);
using node_t = CUCONST_DETAIL_GPU(GraphNode_t);
using node_copy = CUCONST_DETAIL_GPU(Memcpy3DParms);
using node_memset = CUCONST_DETAIL_GPU(MemsetParams);

// Calls X(the runtime's prefix, the name around "Memcpy" or "Memset", the step, the first parameters and
// arguments) for adding a node, changing it in a graph, and changing it in a runnable.
#define CUCONST_FOR_NODE_CALLS(X, api)                                                             \
  X(api, GraphAdd, Node, adding(graph, made),                                                      \
    (node_t * made, graph_t graph, const node_t* after, size_t after_count),                       \
    (made, graph, after, after_count))                                                             \
  X(api, Graph, NodeSetParams, changing(nullptr, &node), (node_t node), (node))                    \
  X(api, GraphExec, NodeSetParams, changing(&runnable, &node), (runnable_t runnable, node_t node), \
    (runnable, node))

#define CUCONST_NODE_CALLS(api, front, back, step, parameters, arguments)                                    \
  CUCONST_WRAP(api##front##Memcpy##back, (CUCONST_LIST parameters, const node_copy* copy),                   \
               return around(step, copied_ends<node_copy>(copy, ends_in_3d), legacy, real,                   \
                             CUCONST_LIST arguments, copy))                                                  \
  CUCONST_WRAP(api##front##Memset##back, (CUCONST_LIST parameters, const node_memset* fill),                 \
               return around(step, copied_ends<node_memset>(fill, ends_in_memset), legacy, real,             \
                             CUCONST_LIST arguments, fill))                                                  \
  CUCONST_WRAP(api##front##Memcpy##back##1D,                                                                 \
               (CUCONST_LIST parameters, void* to, const void* from, size_t count, direction_t kind),        \
               return around(step, ends{{&to, count}, {&from, count}}, legacy, real, CUCONST_LIST arguments, \
                             to, from, count, kind))                                                         \
  CUCONST_WRAP(api##front##Memcpy##back##ToSymbol,                                                           \
               (CUCONST_LIST parameters, const void* symbol, const void* from, size_t count, size_t offset,  \
                direction_t kind),                                                                           \
               status result = success;                                                                      \
               void* const to = address_for_node(symbol, count, offset, kind, true, result);                 \
               if (result != success) return result;                                                         \
               return __wrap_##api##front##Memcpy##back##1D(CUCONST_LIST arguments, to, from, count, kind))  \
  CUCONST_WRAP(api##front##Memcpy##back##FromSymbol,                                                         \
               (CUCONST_LIST parameters, void* to, const void* symbol, size_t count, size_t offset,          \
                direction_t kind),                                                                           \
               status result = success;                                                                      \
               const void* const from = address_for_node(symbol, count, offset, kind, false, result);        \
               if (result != success) return result;                                                         \
               return __wrap_##api##front##Memcpy##back##1D(CUCONST_LIST arguments, to, from, count, kind))
#define CUCONST_RUNTIME_NODES(api) CUCONST_FOR_NODE_CALLS(CUCONST_NODE_CALLS, api)
CUCONST_FOR_RUNTIME(CUCONST_RUNTIME_NODES)

#if !CUCONST_DETAIL_IS_AMD && !CUCONST_DETAIL_IS_WINDOWS
// Changing a graph's node takes no context, and passing one is harmless.
#define CUCONST_DRIVER_NODES(api, front, back, step, parameters, arguments)                                 \
  CUCONST_WRAP(api##front##Memcpy##back,                                                                    \
               (CUCONST_LIST parameters, const CUDA_MEMCPY3D* copy, CUcontext context),                     \
               return around(step, copied_ends<CUDA_MEMCPY3D>(copy, ends_in_driver_copy), legacy_of_driver, \
                             real, CUCONST_LIST arguments, copy, context))                                  \
  CUCONST_WRAP(api##front##Memset##back,                                                                    \
               (CUCONST_LIST parameters, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context),           \
               return around(step, copied_ends<CUDA_MEMSET_NODE_PARAMS>(fill, ends_in_memset),              \
                             legacy_of_driver, real, CUCONST_LIST arguments, fill, context))
CUCONST_FOR_NODE_CALLS(CUCONST_DRIVER_NODES, cu)
#endif

}  // namespace wrappers
}  // namespace CUCONST_LIB
