// What the wrappers of graph calls have in common.
#pragma once

#include "arguments.hpp"

namespace CUCONST_LIB {
namespace wrappers {

// A cuconst_graph_call, made from pointers to the wrapper's own arguments.
struct graph_step : cuconst_graph_call {
  graph_step(cuconst_graph_step of, void* in_graph, void* of_runnable, void* at_node,
             void* and_other = nullptr)
      : cuconst_graph_call{of,
                           in_graph,
                           static_cast<void**>(of_runnable),
                           static_cast<void**>(at_node),
                           and_other,
                           {},
                           {},
                           &CUCONST_DETAIL_IMAGE,
                           nullptr} {}
};

inline graph_step adding(void* graph, void* made) { return {CUCONST_ADD_NODE, graph, nullptr, made}; }
inline graph_step changing(void* runnable, void* node) {
  return {CUCONST_CHANGE_NODE, nullptr, runnable, node};
}

inline status around(graph_step step, const ends& of, family caller, program_call&& call) {
  step.to = of.to.described();
  step.from = of.from.described();
  step.call = &call;
  return call.conclude(serving_table().graph(&step), caller);
}

// The engine makes the call.
template <class... Parameters, class... Arguments>
status around(const graph_step& step, const ends& of, family caller, status (*real)(Parameters...),
              Arguments&... arguments) {
  const auto make = [&]() CUCONST_TINY { return real(arguments...); };
  return around(step, of, caller,
                program_call(make, of, step.step == CUCONST_CHANGE_NODE ? step.node : nullptr));
}

// It hears of the call afterwards.
inline status tell(status of_call, const graph_step& step, family caller) {
  return of_call != success ? of_call : noted(serving_table().graph(&step), caller);
}

// cudaMemsetParams, or one of the driver's forms of it.
template <class Memset>
ends ends_in_memset(Memset& fill) {
  return {{&fill.dst, span_of(fill.pitch, fill.width * fill.elementSize, fill.height)}};
}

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

}  // namespace wrappers
}  // namespace CUCONST_LIB
