#include "table.cuh"

namespace {

constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
cudaGraph_t graph = nullptr;
cudaGraphExec_t runnable = nullptr;
cudaGraphNode_t node = nullptr;

cudaGraph_t new_graph() {
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

// These take the status of the call that prepared the graph.
template <class Status>
int launched(Status status) {
  return status != 0 ? int{status} : int{cudaGraphLaunch(runnable, stream)};
}
template <class Status>
int run(Status status) {
  return status != 0 ? int{status} : launched(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
}

template <class Work>
cudaError_t captured(Work work) {
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(work());
  return cudaStreamEndCapture(stream, &graph);
}

cudaMemsetParams fill(int index) {
  return {own_table() + index, 4, static_cast<unsigned>(next.value), 4, 1, 1};
}

void copies() {
  ARRIVES(0,
          run(cudaGraphAddMemcpyNodeToSymbol(&node, new_graph(), nullptr, 0, table, next.pinned, 4, 0, up)));
  ARRIVES(1,
          launched(cudaGraphExecMemcpyNodeSetParamsToSymbol(runnable, node, table, next.pinned, 4, 4, up)));
  EXPECT(far_table(0) != next.value);
  ARRIVES(2,
          launched(cudaGraphExecMemcpyNodeSetParams1D(runnable, node, own_table() + 2, next.pinned, 4, up)));
  advance();
  OK(launched(cudaGraphNodeSetEnabled(runnable, node, 0)));
  EXPECT(far_table(2) != next.value);
  ARRIVES(2, launched(cudaGraphNodeSetEnabled(runnable, node, 1)));
  ARRIVES(3, run(cudaGraphMemcpyNodeSetParamsToSymbol(node, table, next.pinned, 4, 12, up)));

  // A node that wrote other memory at first.
  OK(cudaGraphAddMemcpyNode1D(&node, new_graph(), nullptr, 0, next.on_device, next.pinned, 4, up));
  ARRIVES(5, run(cudaGraphMemcpyNodeSetParams1D(node, own_table() + 5, next.pinned, 4, up)));

  const cudaMemcpy3DParms rows = two_rows();
  ARRIVES(4, run(cudaGraphAddMemcpyNode(&node, new_graph(), nullptr, 0, &rows)));
  cudaGraph_t inner = graph;
  ARRIVES(4, run(cudaGraphClone(&graph, inner)));
  ARRIVES(4, run(cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, inner)));

  CUcontext context = nullptr;
  OK(cuCtxGetCurrent(&context));
  auto block = two_rows_for_driver<CUDA_MEMCPY3D>();
  block.Depth = 1;
  ARRIVES(4, run(cuGraphAddMemcpyNode(&node, new_graph(), nullptr, 0, &block, context)));
}

void memsets() {
  cudaMemsetParams asked{};
  ARRIVES(0, run((asked = fill(0), cudaGraphAddMemsetNode(&node, new_graph(), nullptr, 0, &asked))));
  ARRIVES(1, launched((asked = fill(1), cudaGraphExecMemsetNodeSetParams(runnable, node, &asked))));
  ARRIVES(2, run((asked = fill(2), cudaGraphMemsetNodeSetParams(node, &asked))));
  advance();
  asked = fill(3);
  OK(cudaGraphMemsetNodeSetParams(node, &asked));
  OK(run(cudaGraphDestroyNode(node)));
  EXPECT(far_table(3) != next.value);
}

void captures() {
  ARRIVES(7, run(captured([] { return cudaMemsetAsync(own_table(), next.value, 32, stream); })));
  cudaGraphExecUpdateResultInfo result{};
  ARRIVES(7, (captured([] { return cudaMemsetAsync(own_table(), next.value, 32, stream); }),
              launched(cudaGraphExecUpdate(runnable, graph, &result))));

  int read = 0;
  OK(run(captured(
      [&] { return cudaMemcpyFromSymbolAsync(&read, counts, 4, 0, cudaMemcpyDeviceToHost, stream); })));
  set_far_count(8);
  OK(launched(cudaSuccess));
  EXPECT(cudaStreamSynchronize(stream) == cudaSuccess && read == 8);
  set_far_count(9);
  OK(run(cudaGraphAddMemcpyNodeFromSymbol(&node, new_graph(), nullptr, 0, next.pinned, counts, 4, 0,
                                          cudaMemcpyDeviceToHost)));
  EXPECT(cudaStreamSynchronize(stream) == cudaSuccess && *next.pinned == 9);
}

void nodes_of_any_type() {
#if CUDART_VERSION >= 13000
  cudaGraphNodeParams copy{};
  copy.type = cudaGraphNodeTypeMemcpy;
  copy.memcpy.copyParams = two_rows();
  copy.memcpy.copyParams.extent.height = 1;
  ARRIVES(0, run(cudaGraphAddNode(&node, new_graph(), nullptr, nullptr, 0, &copy)));
  copy.memcpy.copyParams.dstPtr.ptr = own_table() + 1;
  ARRIVES(1, launched(cudaGraphExecNodeSetParams(runnable, node, &copy)));

  cudaGraphNodeParams branch{};
  branch.type = cudaGraphNodeTypeConditional;
  branch.conditional.size = 1;
  OK(cudaGraphConditionalHandleCreate(&branch.conditional.handle, new_graph(), 1,
                                      cudaGraphCondAssignDefault));
  OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
  ARRIVES(1, run(cudaGraphAddNode(&node, branch.conditional.phGraph_out[0], nullptr, nullptr, 0, &copy)));
#endif
}

}  // namespace

void write_in_graphs() {
  copies();
  memsets();
  captures();
  nodes_of_any_type();
}
