// The fake's driver functions for graphs, under the names that the library's table gives them.
#pragma once

#include <algorithm>

#include "fake/state.hpp"
#include "lib/gpu/cuda_driver.hpp"

namespace fake {

struct graph_api {
  using size_t = std::size_t;
  using edge_data = cuconst_lib::edge_data;
  static constexpr CUresult ok = CUDA_SUCCESS;

  static CUresult list(const std::vector<CUgraphNode>& all, CUgraphNode* nodes, size_t* count) {
    if (nodes != nullptr) std::copy(all.begin(), all.end(), nodes);
    return answer(count, all.size());
  }

  static CUresult StreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
    return begin_capture(stream), ok;
  }
  static CUresult StreamEndCapture(CUstream stream, CUgraph* graph) {
    return answer(graph, end_capture(stream));
  }
  static CUresult StreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                       CUgraph* graph, const CUgraphNode** frontier, size_t* count) {
    CUstream real = real_stream(stream);
    if (real == nullptr) return CUDA_ERROR_INVALID_HANDLE;
    if (capture_in_the_way(real) != nullptr) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *graph = real->capture;
    answer(id, reinterpret_cast<cuuint64_t>(*graph));
    answer(frontier, real->frontier.data());
    answer(count, real->frontier.size());
    if (*graph == nullptr) return answer(status, CU_STREAM_CAPTURE_STATUS_NONE);
    return answer(status, real->capture->is_broken ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                   : CU_STREAM_CAPTURE_STATUS_ACTIVE);
  }
  static CUresult StreamGetCaptureInfo_12030(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                             CUgraph* graph, const CUgraphNode** frontier,
                                             const edge_data** edges, size_t* count) {
    return *edges = nullptr, StreamGetCaptureInfo(stream, status, id, graph, frontier, count);
  }
  static CUresult StreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes, size_t count,
                                                  unsigned) {
    return real_stream(stream)->frontier.assign(nodes, nodes + count), ok;
  }

  static CUresult GraphAddMemcpyNode(CUgraphNode* made, CUgraph graph, const CUgraphNode* after, size_t count,
                                     const CUDA_MEMCPY3D* copy, CUcontext) {
    *made = add_node(graph, {CU_GRAPH_NODE_TYPE_MEMCPY}, after, count);
    return GraphMemcpyNodeSetParams(*made, copy);
  }
  static CUresult GraphAddMemsetNode(CUgraphNode* made, CUgraph graph, const CUgraphNode* after, size_t count,
                                     const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
    *made = add_node(graph, {CU_GRAPH_NODE_TYPE_MEMSET}, after, count);
    return GraphMemsetNodeSetParams(*made, fill);
  }
  static CUresult GraphAddChildGraphNode(CUgraphNode* made, CUgraph graph, const CUgraphNode* after,
                                         size_t count, CUgraph child) {
    *made = add_node(graph, {CU_GRAPH_NODE_TYPE_GRAPH}, after, count);
    return (*made)->child = clone(child), ok;
  }

  static CUresult GraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
    std::vector<CUgraphNode> all;
    for (CUgraphNode_st& each : graph->nodes) all.push_back(&each);
    return graph->is_destroyed ? violation("a dead graph is read") : list(all, nodes, count);
  }
  static CUresult GraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
    return node->graph->is_destroyed ? violation("a dead node is read") : answer(type, node->type);
  }
  static CUresult GraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
    return answer(copy, node->copy);
  }
  static CUresult GraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
    const bool is_wild =
        copy->dstMemoryType != CU_MEMORYTYPE_HOST && allocation_at(bytes_at(copy->dstDevice), 1) == nullptr;
    return node->copy = *copy, is_wild ? violation("a wild node") : ok;
  }
  static CUresult GraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
    return answer(fill, node->fill);
  }
  static CUresult GraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
    return node->fill = *fill, ok;
  }
  static CUresult GraphKernelNodeGetParams(CUgraphNode node, cuconst_lib::kernel_node* launch) {
    node->first_argument = node->parameter.data();
    return *launch = {node->function, {node->blocks}, &node->first_argument, {}}, ok;
  }
  static CUresult GraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
    return answer(child, node->child);
  }

  static CUresult GraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
    return list(node->after, nodes, count);
  }
  static CUresult GraphNodeGetDependencies_12030(CUgraphNode node, CUgraphNode* nodes, edge_data*,
                                                 size_t* count) {
    return list(node->after, nodes, count);
  }
  static CUresult GraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
    std::vector<CUgraphNode> later;
    for (CUgraphNode_st& each : node->graph->nodes) {
      if (std::count(each.after.begin(), each.after.end(), node) != 0) later.push_back(&each);
    }
    return list(later, nodes, count);
  }
  static CUresult GraphAddDependencies(CUgraph, const CUgraphNode* from, const CUgraphNode* to,
                                       size_t count) {
    for (size_t i = 0; i < count; ++i) {
      if (std::count(to[i]->after.begin(), to[i]->after.end(), from[i]) != 0) return CUDA_ERROR_INVALID_VALUE;
      to[i]->after.push_back(from[i]);
    }
    return ok;
  }
  static CUresult GraphRemoveDependencies(CUgraph, const CUgraphNode* from, const CUgraphNode* to,
                                          size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const auto edge = std::find(to[i]->after.begin(), to[i]->after.end(), from[i]);
      if (edge == to[i]->after.end()) return CUDA_ERROR_INVALID_VALUE;
      to[i]->after.erase(edge);
    }
    return ok;
  }

  static CUresult GraphNodeGetEnabled(CUgraphExec runnable, CUgraphNode node, unsigned* is_enabled) {
    CUgraphNode found = node_in(reinterpret_cast<CUgraph>(runnable), node);
    return found != nullptr ? answer(is_enabled, found->is_enabled) : CUDA_ERROR_INVALID_VALUE;
  }
  static CUresult GraphNodeSetEnabled(CUgraphExec runnable, CUgraphNode node, unsigned is_enabled) {
    CUgraphNode found = node_in(reinterpret_cast<CUgraph>(runnable), node);
    return found != nullptr ? answer(&found->is_enabled, is_enabled) : CUDA_ERROR_INVALID_VALUE;
  }
  static CUresult GraphDestroyNode(CUgraphNode node) {
    CUgraph graph = node->graph;
    for (CUgraphNode_st& each : graph->nodes)
      each.after.erase(std::remove(each.after.begin(), each.after.end(), node), each.after.end());
    return graph->nodes.remove_if([&](const CUgraphNode_st& each) { return &each == node; }), ok;
  }
  static CUresult GraphDestroy(CUgraph graph) { return drop(graph), ok; }

  static CUresult UserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned, unsigned) {
    return ++now().resources, answer(object, new CUuserObject_st{data, destroy, 1});
  }
  static CUresult UserObjectRelease(CUuserObject object, unsigned) { return release(object), ok; }
  static CUresult GraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned, unsigned) {
    return graph->objects.push_back(object), ok;
  }
};

}  // namespace fake
