// graph_editor.hpp on NVIDIA's driver.
#pragma once

#include <algorithm>

#include "cuda_driver.hpp"
#include "graph_editor.hpp"

namespace CUCONST_LIB {

class cuda_graphs final : public graph_editor {
 public:
  explicit cuda_graphs(const cuda_driver& functions) : cu(functions) {}

  // Plain copy nodes are the one kind that every graph may hold. They form a few chains, and the next node
  // depends on the end of each. With as many chains as the GPU has queues, which is 8, one would wait behind
  // all the work of some other stream. Returns false, having done nothing, if the stream waits for part of a
  // kernel, as after a launch-completion event: only a captured call keeps such an edge.
  bool capture_chains(const transfers& all, context_handle context, stream_handle stream) {
    constexpr std::size_t most_chains = 5;
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    auto* const captured = static_cast<CUstream>(stream);
    CUgraph graph = nullptr;
    const CUgraphNode* earlier = nullptr;
    const edge_data* edges = nullptr;
    std::size_t count = 0;
    cu.check(cu.StreamGetCaptureInfo_12030 != nullptr
                 ? cu.StreamGetCaptureInfo_12030(captured, &state, nullptr, &graph, &earlier, &edges, &count)
                 : cu.StreamGetCaptureInfo(captured, &state, nullptr, &graph, &earlier, &count),
             "examine the graph");
    for (std::size_t i = 0; edges != nullptr && i < count; ++i) {
      if (edges[i] != 0) return false;
    }
    CUgraphNode ends[most_chains];
    for (std::size_t i = 0; i < all.count(); ++i) {
      CUDA_MEMCPY3D copy{};
      copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
      copy.srcDevice = all.sources[i];
      copy.dstDevice = all.targets[i];
      copy.WidthInBytes = all.sizes[i];
      copy.Height = copy.Depth = 1;
      const bool starts_chain = i < most_chains;
      CUgraphNode added = nullptr;
      cu.check(cu.GraphAddMemcpyNode(&added, graph, starts_chain ? earlier : &ends[i % most_chains],
                                     starts_chain ? count : 1, &copy, static_cast<CUcontext>(context)),
               "add to the graph");
      ends[i % most_chains] = added;
    }
    cu.check(cu.StreamUpdateCaptureDependencies(captured, ends, std::min(all.count(), most_chains),
                                                CU_STREAM_SET_CAPTURE_DEPENDENCIES),
             "add to the graph");
    return true;
  }

  vector<node_handle> nodes_of(graph_handle graph) override {
    return listed(cu.GraphGetNodes, static_cast<CUgraph>(graph));
  }

  // The older call refuses a node that waits for part of a kernel.
  vector<node_handle> before(node_handle node) override {
    if (cu.GraphNodeGetDependencies_12030 == nullptr) return listed(cu.GraphNodeGetDependencies, raw(node));
    const auto with_edges = [this](CUgraphNode of, CUgraphNode* nodes, std::size_t* count) {
      vector<edge_data> edges(*count);
      return cu.GraphNodeGetDependencies_12030(of, nodes, nodes != nullptr ? edges.data() : nullptr, count);
    };
    return listed(with_edges, raw(node));
  }

  vector<node_handle> after(node_handle node) override {
    return listed(cu.GraphNodeGetDependentNodes, raw(node));
  }

  node_facts describe(node_handle node, void* scatter_kernel) override {
    node_facts facts;
    const CUgraphNodeType type = type_of(node);
    constexpr int conditional = 13;  // toolkits before 12.3 lack its name
    facts.is_conditional = type == conditional;
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      const CUDA_MEMCPY3D copy = copy_of(node);
      const auto span = [&](std::size_t pitch, std::size_t rows) {
        return ((copy.Depth - 1) * rows + copy.Height - 1) * pitch + copy.WidthInBytes;
      };
      facts.targets.push_back(target_of(copy));
      facts.span = span(copy.dstPitch, copy.dstHeight);
      facts.source = source_of(copy);
      facts.source_span = span(copy.srcPitch, copy.srcHeight);
      if (copy.srcMemoryType == CU_MEMORYTYPE_ARRAY) facts.pattern = number(copy.srcArray);
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
      const CUDA_MEMSET_NODE_PARAMS fill = fill_of(node);
      facts.targets.push_back(fill.dst);
      facts.span = (fill.height - 1) * fill.pitch + fill.width * fill.elementSize;
      facts.pattern = fill.value;
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      check(cu.GraphChildGraphNodeGetGraph(raw(node), &child));
      facts.child = child;
    } else if (type == CU_GRAPH_NODE_TYPE_KERNEL && scatter_kernel != nullptr) {
      kernel_node launch{};
      const auto& ours = static_cast<const scatter_kernels*>(scatter_kernel)->by_size;
      if (cu.GraphKernelNodeGetParams(raw(node), &launch) != CUDA_SUCCESS) return facts;
      if (!has(ours, launch.function)) return facts;
      const auto* const block = static_cast<const scatter_block*>(launch.arguments[0]);
      for (unsigned i = 0; i < launch.shape[0]; ++i) facts.targets.push_back(block->targets[i]);
      facts.span = block->size;
      facts.is_kernel = true;
    }
    return facts;
  }

  node_handle add_like(graph_handle graph, node_handle model, address target,
                       const vector<node_handle>& earlier, context_handle context) override {
    CUgraphNode added = nullptr;
    if (type_of(model) == CU_GRAPH_NODE_TYPE_MEMCPY) {
      CUDA_MEMCPY3D copy = copy_of(model);
      copy.dstDevice += target - target_of(copy);
      check(cu.GraphAddMemcpyNode(&added, static_cast<CUgraph>(graph), raw(earlier), earlier.size(), &copy,
                                  static_cast<CUcontext>(context)));
    } else {
      CUDA_MEMSET_NODE_PARAMS fill = fill_of(model);
      fill.dst = target;
      check(cu.GraphAddMemsetNode(&added, static_cast<CUgraph>(graph), raw(earlier), earlier.size(), &fill,
                                  static_cast<CUcontext>(context)));
    }
    return added;
  }

  void begin_part(stream_handle stream) override {
    check(cu.StreamBeginCapture(static_cast<CUstream>(stream), CU_STREAM_CAPTURE_MODE_RELAXED));
  }

  node_handle end_part(stream_handle stream, graph_handle graph,
                       const vector<node_handle>& earlier) override {
    CUgraph part = nullptr;
    CUgraphNode added = nullptr;
    check(cu.StreamEndCapture(static_cast<CUstream>(stream), &part));
    const CUresult status =
        cu.GraphAddChildGraphNode(&added, static_cast<CUgraph>(graph), raw(earlier), earlier.size(), part);
    cu.GraphDestroy(part);
    check(status);
    return added;
  }

  void aim(node_handle node, address target, address source) override {
    if (type_of(node) == CU_GRAPH_NODE_TYPE_MEMSET) {
      CUDA_MEMSET_NODE_PARAMS fill = fill_of(node);
      fill.dst = target;
      return check(cu.GraphMemsetNodeSetParams(raw(node), &fill));
    }
    CUDA_MEMCPY3D copy = copy_of(node);
    if (target != 0) copy.dstDevice += target - target_of(copy);
    if (source != 0) copy.srcDevice += source - source_of(copy);
    check(cu.GraphMemcpyNodeSetParams(raw(node), &copy));
  }

  void connect(graph_handle graph, node_handle from, node_handle to, bool is_connected) override {
    CUgraphNode ends[] = {raw(from), raw(to)};
    const auto change = is_connected ? cu.GraphAddDependencies : cu.GraphRemoveDependencies;
    check(change(static_cast<CUgraph>(graph), &ends[0], &ends[1], 1));
  }

  void remove(node_handle node) override { check(cu.GraphDestroyNode(raw(node))); }
  void destroy(graph_handle graph) override { check(cu.GraphDestroy(static_cast<CUgraph>(graph))); }

  bool is_enabled(runnable_handle runnable, node_handle node) override {
    unsigned result = 0;
    check(cu.GraphNodeGetEnabled(static_cast<CUgraphExec>(runnable), raw(node), &result));
    return result != 0;
  }

  void enable(runnable_handle runnable, node_handle node, bool is_enabled) override {
    check(cu.GraphNodeSetEnabled(static_cast<CUgraphExec>(runnable), raw(node), is_enabled ? 1 : 0));
  }

 private:
  static CUgraphNode raw(node_handle node) { return static_cast<CUgraphNode>(node); }
  static const CUgraphNode* raw(const vector<node_handle>& nodes) {
    return reinterpret_cast<const CUgraphNode*>(nodes.data());
  }

  // The first byte of each end of a copy. It is 0 in an array.
  static address target_of(const CUDA_MEMCPY3D& copy) {
    if (copy.dstMemoryType == CU_MEMORYTYPE_ARRAY) return 0;
    const address base = copy.dstMemoryType == CU_MEMORYTYPE_HOST ? number(copy.dstHost) : copy.dstDevice;
    return base + (copy.dstZ * copy.dstHeight + copy.dstY) * copy.dstPitch + copy.dstXInBytes;
  }
  static address source_of(const CUDA_MEMCPY3D& copy) {
    if (copy.srcMemoryType == CU_MEMORYTYPE_ARRAY) return 0;
    const address base = copy.srcMemoryType == CU_MEMORYTYPE_HOST ? number(copy.srcHost) : copy.srcDevice;
    return base + (copy.srcZ * copy.srcHeight + copy.srcY) * copy.srcPitch + copy.srcXInBytes;
  }

  void check(CUresult status) const { cu.check(status, "examine or change the graph"); }

  // The driver's lists are asked for twice, first for their length.
  template <class List, class Owner>
  vector<node_handle> listed(List list, Owner owner) const {
    std::size_t count = 0;
    check(list(owner, nullptr, &count));
    vector<node_handle> nodes(count);
    if (count != 0) check(list(owner, reinterpret_cast<CUgraphNode*>(nodes.data()), &count));
    return nodes;
  }

  CUgraphNodeType type_of(node_handle node) const {
    CUgraphNodeType type{};
    check(cu.GraphNodeGetType(raw(node), &type));
    return type;
  }

  CUDA_MEMCPY3D copy_of(node_handle node) const {
    CUDA_MEMCPY3D copy{};
    check(cu.GraphMemcpyNodeGetParams(raw(node), &copy));
    return copy;
  }

  CUDA_MEMSET_NODE_PARAMS fill_of(node_handle node) const {
    CUDA_MEMSET_NODE_PARAMS fill{};
    check(cu.GraphMemsetNodeGetParams(raw(node), &fill));
    return fill;
  }

  const cuda_driver& cu;
};

}  // namespace CUCONST_LIB
