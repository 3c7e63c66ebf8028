// The other calls that the library must hear of to follow a graph from its making to its end. Only CUDA lets
// it read and change graphs. The runtime and the driver have these calls under the same names.
#include "nodes.hpp"

namespace CUCONST_LIB {
namespace wrappers {

// cudaGraphNodeParams and CUgraphNodeParams, which toolkits before 12.2 lack.
struct any_node {
  enum : int {
    kernel_type = 0,
    memcpy_type = 1,
    memset_type = 2,
    child_type = 4,
    conditional_type = 13
  } type;
  int reserved[3];
  struct copying {
    int reserved[4];
    union {
      cudaMemcpy3DParms of_runtime;
      CUDA_MEMCPY3D of_driver;
    };
  };
  struct branching {
    unsigned long long handle;
    int type;
    unsigned count;
    void** bodies;
  };
  union {
    long long room[30];
    void* kernel_or_child;
    CUDA_MEMSET_NODE_PARAMS fill;
    copying copy;
    branching conditional;
  };
};
#if CUDART_VERSION >= 12030
static_assert(sizeof(any_node) == sizeof(cudaGraphNodeParams) &&
              sizeof(any_node) == sizeof(CUgraphNodeParams));
static_assert(offsetof(any_node, copy.of_runtime) == offsetof(cudaGraphNodeParams, memcpy.copyParams));
static_assert(offsetof(any_node, copy.of_driver) == offsetof(CUgraphNodeParams, memcpy.copyParams));
static_assert(offsetof(any_node, conditional.bodies) ==
              offsetof(cudaGraphNodeParams, conditional.phGraph_out));
static_assert(int{any_node::conditional_type} == cudaGraphNodeTypeConditional &&
              int{any_node::child_type} == cudaGraphNodeTypeGraph);
#endif

namespace {

template <family Caller>
ends ends_in_any_node(any_node& node) {
  if (node.type == any_node::memset_type) return ends_in_memset(node.fill);
  return Caller == legacy ? ends_in_3d(node.copy.of_runtime) : ends_in_driver_copy(node.copy.of_driver);
}

// Adds or changes a node of any type. `node` is one of the arguments.
template <class... Parameters, class... Arguments>
status set_any_node(const graph_step& step, family caller, any_node*& node, status (*real)(Parameters...),
                    Arguments&... arguments) {
  if (node == nullptr) return real(arguments...);
  if (node->type == any_node::memcpy_type || node->type == any_node::memset_type) {
    const copied_ends<any_node> of(
        node, caller == legacy ? ends_in_any_node<legacy> : ends_in_any_node<legacy_of_driver>);
    return around(step, of, caller, real, arguments...);
  }
  if (node->type == any_node::child_type && step.runnable != nullptr)
    return around({CUCONST_UPDATE_CHILD, node->kernel_or_child, step.runnable, nullptr}, {}, caller, real,
                  arguments...);

  if (node->type == any_node::kernel_type)
    return launch_by_engine(node->kernel_or_child, nullptr, only_naming(), caller, real, arguments...);
  status result = real(arguments...);
  const bool has_bodies =
      result == success && node->type == any_node::conditional_type && step.step == CUCONST_ADD_NODE;
  for (unsigned i = 0; has_bodies && i < node->conditional.count; ++i)
    result = tell(result, {CUCONST_BODY_ADDED, step.graph, nullptr, step.node, node->conditional.bodies[i]},
                  caller);
  return result;
}

status tell_of_edges(status result, cuconst_graph_step step, family caller, void* graph, void* const* from,
                     void** to, size_t count) {
  for (size_t i = 0; i < count && result == success; ++i)
    result = tell(result, {step, graph, nullptr, to + i, from[i]}, caller);
  return result;
}

}  // namespace

// `has_data` says whether the call takes the edges' data, in front of their count.
#define CUCONST_EDGE_CALLS(api, v, caller, has_data)                                                         \
  CUCONST_WRAP(api##GraphAddNode##v,                                                                         \
               (void** made, void* graph, void* after, void* fourth, any_node* fifth, any_node* sixth),      \
               return set_any_node(adding(graph, made), caller, (has_data) ? sixth : fifth, real, made,      \
                                   graph, after, fourth, fifth, sixth))                                      \
  CUCONST_WRAP(api##GraphAddDependencies##v,                                                                 \
               (void* graph, void* const* from, void** to, size_t fourth, size_t fifth),                     \
               return tell_of_edges(real(graph, from, to, fourth, fifth), CUCONST_EDGE_ADDED, caller, graph, \
                                    from, to, (has_data) ? fifth : fourth))                                  \
  CUCONST_WRAP(api##GraphRemoveDependencies##v,                                                              \
               (void* graph, void* const* from, void** to, size_t fourth, size_t fifth),                     \
               return tell_of_edges(real(graph, from, to, fourth, fifth), CUCONST_EDGE_REMOVED, caller,      \
                                    graph, from, to, (has_data) ? fifth : fourth))
CUCONST_EDGE_CALLS(cuda, , legacy, is_cuda_13())
CUCONST_EDGE_CALLS(cuda, _v2, legacy, true)
CUCONST_EDGE_CALLS(cu, , legacy_of_driver, false)
CUCONST_EDGE_CALLS(cu, _v2, legacy_of_driver, true)
CUCONST_WRAP(cuGraphAddNode_v3,
             (void** made, void* graph, void* after, void* data, size_t count, any_node* added),
             return set_any_node(adding(graph, made), legacy_of_driver, added, real, made, graph, after, data,
                                 count, added))
CUCONST_WRAP(cuGraphNodeSetParams_v2, (void* node, any_node* changed),
             return set_any_node(changing(nullptr, &node), legacy_of_driver, changed, real, node, changed))

// The forms of these calls differ only behind their first two arguments, and none has more than five.
#define CUCONST_INSTANTIATE_CALL(name, caller)                                                           \
  CUCONST_WRAP(name, (void** made, void* graph, void* third, void* fourth, void* fifth),                 \
               return around({CUCONST_INSTANTIATE, graph, made, nullptr}, {}, caller, real, made, graph, \
                             third, fourth, fifth))
#define CUCONST_UPDATE_CALL(name, caller)                                                                    \
  CUCONST_WRAP(name, (void* runnable, void* graph, void* third, void* fourth),                               \
               return around({CUCONST_UPDATE, graph, &runnable, nullptr}, {}, caller, real, runnable, graph, \
                             third, fourth))
#define CUCONST_CAPTURE_CALL(name, caller)                                                                 \
  CUCONST_WRAP(name, (void* stream, size_t second, void* third, void* fourth, size_t fifth, size_t sixth), \
               return tell(real(stream, second, third, fourth, fifth, sixth),                              \
                           {CUCONST_CAPTURE_BEGUN, nullptr, nullptr, nullptr}, caller))

#define CUCONST_GRAPH_CALLS(api, v, caller)                                                                 \
  CUCONST_CAPTURE_CALL(api##StreamBeginCapture##v, caller)                                                  \
  CUCONST_CAPTURE_CALL(api##StreamBeginCapture##v##_ptsz, caller)                                           \
  CUCONST_CAPTURE_CALL(api##StreamBeginCaptureToGraph, caller)                                              \
  CUCONST_CAPTURE_CALL(api##StreamBeginCaptureToGraph_ptsz, caller)                                         \
  CUCONST_INSTANTIATE_CALL(api##GraphInstantiate##v, caller)                                                \
  CUCONST_INSTANTIATE_CALL(api##GraphInstantiateWithFlags, caller)                                          \
  CUCONST_INSTANTIATE_CALL(api##GraphInstantiateWithParams, caller)                                         \
  CUCONST_INSTANTIATE_CALL(api##GraphInstantiateWithParams_ptsz, caller)                                    \
  CUCONST_UPDATE_CALL(api##GraphExecUpdate##v, caller)                                                      \
  CUCONST_WRAP(api##GraphExecChildGraphNodeSetParams, (void* runnable, void* node, void* child),            \
               return around({CUCONST_UPDATE_CHILD, child, &runnable, nullptr}, {}, caller, real, runnable, \
                             node, child))                                                                  \
  CUCONST_WRAP(api##GraphNodeSetParams, (void* node, any_node* changed),                                    \
               return set_any_node(changing(nullptr, &node), caller, changed, real, node, changed))         \
  CUCONST_WRAP(                                                                                             \
      api##GraphExecNodeSetParams, (void* runnable, void* node, any_node* changed),                         \
      return set_any_node(changing(&runnable, &node), caller, changed, real, runnable, node, changed))      \
  CUCONST_WRAP(api##GraphNodeSetEnabled, (void* runnable, void* node, unsigned is_enabled),                 \
               return tell(real(runnable, node, is_enabled),                                                \
                           {CUCONST_NODE_ENABLED, nullptr, &runnable, &node}, caller))                      \
  CUCONST_WRAP(api##GraphDestroyNode, (void* node),                                                         \
               return around({CUCONST_REMOVE_NODE, nullptr, nullptr, &node}, {}, caller, real, node))       \
  CUCONST_WRAP(api##GraphDestroy, (void* graph),                                                            \
               return around({CUCONST_DESTROY_GRAPH, graph, nullptr, nullptr}, {}, caller, real, graph))    \
  CUCONST_WRAP(                                                                                             \
      api##GraphExecDestroy, (void* runnable),                                                              \
      return around({CUCONST_DESTROY_RUNNABLE, nullptr, &runnable, nullptr}, {}, caller, real, runnable))
CUCONST_GRAPH_CALLS(cuda, , legacy)
CUCONST_GRAPH_CALLS(cu, _v2, legacy_of_driver)

}  // namespace wrappers
}  // namespace CUCONST_LIB
