// Scenes for graphs, in which work is recorded at one time and runs at another.
#include "stage.cuh"

namespace {

template <class Work>
cudaGraph_t captured(Work work) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

int replay(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, stream));
  return last_read();
}

void upload_pinned(const side& copy) {
  OK(cudaMemcpyToSymbolAsync(copy.symbol, pinned, sizeof(value), 0, cudaMemcpyHostToDevice, stream));
}

cudaKernelNodeParams reading(const side& copy) {
  return {const_cast<void*>(copy.reader), 1, 1, 0, answer_argument};
}

// A graph that writes `written` from pinned memory, and then launches the reader of `used`.
struct built_graph {
  built_graph(const side& written, const side& used) {
    const cudaKernelNodeParams kernel = reading(used);
    *pinned = with(2);
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNodeToSymbol(&write, graph, nullptr, 0, written.symbol, pinned, sizeof(value), 0,
                                      cudaMemcpyHostToDevice));
    OK(cudaGraphAddKernelNode(&read, graph, &write, 1, &kernel));
  }

  cudaGraph_t graph;
  cudaGraphNode_t write;
  cudaGraphNode_t read;
};

void replayed_launch(const side& left, const side& right) {
  set_both(left, right, 1);
  const cudaGraphExec_t step = instantiated(captured([&] { launch(right); }));
  REQUIRE(replay(step) == 1);
  set(left, 2);
  REQUIRE(replay(step) == 1);
}

void replayed_write(const side& left, const side& right) {
  set_both(left, right, 1);
  *pinned = with(1);
  const cudaGraphExec_t step = instantiated(captured([&] { upload_pinned(left), launch(left); }));
  *pinned = with(2);
  REQUIRE(replay(step) == 2 && read(right) == 1);
}

void built(const side& left, const side& right) {
  set_both(left, right, 1);
  REQUIRE(replay(instantiated(built_graph(left, right).graph)) == 1);
}

void nested(const side& left, const side& right) {
  set_both(left, right, 1);
  cudaGraph_t parent = nullptr;
  cudaGraph_t clone = nullptr;
  cudaGraphNode_t child = nullptr;
  OK(cudaGraphCreate(&parent, 0));
  OK(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, built_graph(left, right).graph));
  OK(cudaGraphClone(&clone, parent));
  OK(cudaGraphDestroy(parent));
  REQUIRE(replay(instantiated(clone)) == 1);
}

void changed(const side& left, const side& right) {
  set_both(left, right, 1);
  const built_graph original(right, right);
  const cudaGraphExec_t step = instantiated(original.graph);
  OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(step, original.write, left.symbol, pinned, sizeof(value), 0,
                                              cudaMemcpyHostToDevice));
  REQUIRE(replay(step) == 1);
}

void updated(const side& left, const side& right) {
  set_both(left, right, 1);
  const cudaGraphExec_t step = instantiated(built_graph(left, left).graph);
  cudaGraphExecUpdateResultInfo result{};
  OK(cudaGraphExecUpdate(step, built_graph(left, right).graph, &result));
  REQUIRE(replay(step) == 1);
}

void built_from_general_nodes(const side& left, const side& right) {
#if CUDART_VERSION >= 13000
  set_both(left, right, 1);
  *pinned = with(2);
  cudaGraphNodeParams write{cudaGraphNodeTypeMemcpy};
  write.memcpy.copyParams.srcPtr = {pinned, sizeof(value), sizeof(value), 1};
  write.memcpy.copyParams.dstPtr = {address_of(left), sizeof(value), sizeof(value), 1};
  write.memcpy.copyParams.extent = {sizeof(value), 1, 1};
  write.memcpy.copyParams.kind = cudaMemcpyHostToDevice;
  cudaGraphNodeParams kernel{cudaGraphNodeTypeKernel};
  kernel.kernel.func = const_cast<void*>(right.reader);
  kernel.kernel.gridDim = kernel.kernel.blockDim = dim3(1);
  kernel.kernel.kernelParams = answer_argument;
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t nodes[2];
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddNode(&nodes[0], graph, nullptr, nullptr, 0, &write));
  OK(cudaGraphAddNode(&nodes[1], graph, nullptr, nullptr, 0, &kernel));
  OK(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
  REQUIRE(replay(instantiated(graph)) == 1 && read(left) == 2);
#else
  built(left, right);
#endif
}

void captured_only(const side& left, const side& right) {
  set_both(left, right, 1);
  *pinned = with(2);
  OK(cudaGraphExecDestroy(instantiated(captured([&] { upload_pinned(left), launch(right); }))));
  REQUIRE(read(left) == 1 && read(right) == 1);
}

void replayed_writes(const side& left, const side& right) {
  const cudaGraphExec_t step = instantiated(captured([&] { upload_pinned(right), launch(right); }));
  for (int number = 1; number < 4; ++number) {
    set(left, number);
    *pinned = with(number);
    REQUIRE(replay(step) == number);
  }
}

void disabled_node(const side& left, const side& right) {
  set_both(left, right, 1);
  const built_graph original(left, right);
  const cudaGraphExec_t step = instantiated(original.graph);
  OK(cudaGraphNodeSetEnabled(step, original.write, 0));
  REQUIRE(replay(step) == 1 && read(left) == 1);
}

}  // namespace

void play_graphs() {
  PLAY(replayed_launch, stale_replayed_launch);
  PLAY(replayed_write, stale_replayed_write);
  PLAY(built, stale_built_graph);
  PLAY(built_from_general_nodes, stale_general_nodes);
  PLAY(nested, stale_child_graph);
  PLAY(changed, stale_changed_graph);
  PLAY(updated, stale_updated_graph);
  PLAY(captured_only, clean_captured_only);
  PLAY(replayed_writes, clean_replayed_writes);
  PLAY(disabled_node, clean_disabled_node);
}
