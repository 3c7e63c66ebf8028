// The fake runtime's calls for graphs. They are part of runtime.cpp, so that a link takes all of the runtime
// or none, as it does with the real one.
#pragma once

#include "fake/runtime.hpp"
#include "fake/table.hpp"

// CUDA 13 gave some calls a parameter for the edges' data.
#if CUDART_VERSION >= 13000
#define FAKE_EDGE_DATA const cudaGraphEdgeData*,
#else
#define FAKE_EDGE_DATA
#endif

// NOLINTBEGIN(misc-definitions-in-headers): only runtime.cpp includes this
namespace {

CUgraph as_graph(cudaGraphExec_t runnable) { return reinterpret_cast<CUgraph>(runnable); }

CUDA_MEMSET_NODE_PARAMS as_fill(const cudaMemsetParams& fill) {
  return {as_number(fill.dst), fill.pitch, fill.value, fill.elementSize, fill.width, fill.height};
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return fake::begin_capture(stream), cudaSuccess;
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return *graph = fake::end_capture(stream), cudaSuccess;
}
cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) { return *graph = fake::new_graph(), cudaSuccess; }
cudaError_t cudaGraphClone(cudaGraph_t* made, cudaGraph_t graph) {
  return *made = fake::clone(graph), cudaSuccess;
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return fake::drop(graph), cudaSuccess; }
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return noted(cu().GraphGetNodes(graph, nodes, count));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* made, cudaGraph_t graph, unsigned long long) {
  return *made = reinterpret_cast<cudaGraphExec_t>(fake::clone(graph)), cudaSuccess;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return fake::replay(as_graph(runnable), stream), cudaSuccess;
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  return fake::drop(as_graph(runnable)), cudaSuccess;
}
#if CUDART_VERSION >= 12000
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t runnable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo*) {
  return noted(fake::update(as_graph(runnable), graph) ? cudaSuccess : cudaErrorGraphExecUpdateFailure);
}
#else
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t runnable, cudaGraph_t graph, cudaGraphNode_t*,
                                cudaGraphExecUpdateResult*) {
  return noted(fake::update(as_graph(runnable), graph) ? cudaSuccess : cudaErrorGraphExecUpdateFailure);
}
#endif

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* made, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t after_count, void* to, const void* from, size_t count,
                                     cudaMemcpyKind) {
  const CUDA_MEMCPY3D copy = fake::copy_of(to, from, count);
  return noted(cu().GraphAddMemcpyNode(made, graph, after, after_count, &copy, nullptr));
}
cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* made, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t after_count, const cudaMemsetParams* fill) {
  const CUDA_MEMSET_NODE_PARAMS same = as_fill(*fill);
  return noted(cu().GraphAddMemsetNode(made, graph, after, after_count, &same, nullptr));
}
cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* made, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t after_count, cudaGraph_t child) {
  return noted(cu().GraphAddChildGraphNode(made, graph, after, after_count, child));
}
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) { return noted(cu().GraphDestroyNode(node)); }
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, FAKE_EDGE_DATA size_t count) {
  return noted(cu().GraphAddDependencies(graph, from, to, count));
}
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, FAKE_EDGE_DATA size_t count) {
  return noted(cu().GraphRemoveDependencies(graph, from, to, count));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t count,
                                           cudaMemcpyKind) {
  const CUDA_MEMCPY3D copy = fake::copy_of(to, from, count);
  return noted(cu().GraphMemcpyNodeSetParams(node, &copy));
}
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t runnable, cudaGraphNode_t node, void* to,
                                               const void* from, size_t count, cudaMemcpyKind) {
  const CUDA_MEMCPY3D copy = fake::copy_of(to, from, count);
  CUgraphNode found = fake::node_in(as_graph(runnable), node);
  return noted(found != nullptr ? cu().GraphMemcpyNodeSetParams(found, &copy) : CUDA_ERROR_INVALID_VALUE);
}
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t runnable, cudaGraphNode_t node, unsigned is_enabled) {
  return noted(cu().GraphNodeSetEnabled(runnable, node, is_enabled));
}
}
// NOLINTEND(misc-definitions-in-headers)
