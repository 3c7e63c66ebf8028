// The handlers for calls that build, change and replay graphs. For each kind of node one function reads its
// parameters. Three templates make from it the handlers that add the node, change it in a graph, and change
// it in an instantiated graph.
#include "tool/observer/api_call.hpp"
#include "tool/observer/descriptors.hpp"

namespace cuconst::tool::observer {
namespace {

using node_reader = work_list (*)(const api_call&, const void* parameters);

work_list kernel_node(const api_call& call, const void* parameters) {
  const auto& node = *static_cast<const CUDA_KERNEL_NODE_PARAMS*>(parameters);
  // The oldest form of the structure ends before `kern`, and always has `func`.
  const handle function = node.func != nullptr ? handle{node.func} : node.kern;
  const handle in = node.func != nullptr ? call.process.copies.context_of_function(function) : node.ctx;
  return {call.process.launch_of(in != nullptr ? in : call.context, function, node.kernelParams, node.extra)};
}

work_list copy_node(const api_call&, const void* parameters) {
  return {layers_of(*static_cast<const CUDA_MEMCPY3D*>(parameters))};
}

work_list fill_node(const api_call&, const void* parameters) {
  const auto& node = *static_cast<const CUDA_MEMSET_NODE_PARAMS*>(parameters);
  return {fill_of(node.dst, node.value, node.elementSize, node.width, node.height, node.pitch)};
}

work_list batch_node(const api_call&, const void* parameters) {
  const auto& node = *static_cast<const CUDA_BATCH_MEM_OP_NODE_PARAMS*>(parameters);
  return work_of(node.paramArray, node.count);
}

// CUDA_MEMCPY_BATCH_NODE_PARAMS_V1, which headers before CUDA 13.5 lack.
work_list copies_node(const void* parameters) {
  struct copies {
    std::size_t count;
    const std::uint64_t* to;
    const std::uint64_t* from;
    const std::size_t* sizes;
  };
  const auto& node = *static_cast<const copies*>(parameters);
  work_list all;
  for (std::size_t each = 0; each < node.count; ++each)
    all.emplace_back(copy_of(node.to[each], node.from[each], node.sizes[each]));
  return all;
}

template <class Work>
work_list event_node(const api_call&, handle event) {
  return {Work{event}};
}

template <class Work>
work_list plain_node(const api_call&, const void*) {
  return {Work{}};
}

work_list child_node(const api_call& call, const void* graph) {
  call.process.recorded.note_child(call.thread.new_node);
  return call.process.recorded.work_of_child(graph);
}

// CUgraphNodeParams, which headers before CUDA 12.2 lack: a type, and 16 bytes in, one of the forms above.
work_list any_node(const api_call& call, const void* parameters) {
  constexpr std::size_t header_size = 16;
  constexpr int conditional = 13;
  constexpr int batch_of_copies = 14;
  const int type = *static_cast<const int*>(parameters);
  const char* node = static_cast<const char*>(parameters) + header_size;
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return kernel_node(call, node);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copy_node(call, node + header_size);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return fill_node(call, node);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return batch_node(call, node);
    case CU_GRAPH_NODE_TYPE_HOST:
      return {host_function{}};
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return child_node(call, *reinterpret_cast<const handle*>(node));
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return {event_record{*reinterpret_cast<const handle*>(node)}};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return {event_wait{*reinterpret_cast<const handle*>(node)}};
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
      return {hidden_signal{}};
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return {hidden_wait{}};
    case CU_GRAPH_NODE_TYPE_EMPTY:
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return {};
    case conditional:
      return {conditional_node{}};
    case batch_of_copies:
      return copies_node(node);
    default:
      return {unknown_work{"a graph node of type " + std::to_string(type)}};
  }
}

work_list read_node(const api_call& call, node_reader read, const void* parameters) {
  work_list what = read(call, parameters);
  call.process.prepare_for_graph(what, false);
  return what;
}

template <class... EdgeData>
void add_empty(const api_call& call) {
  const auto all = call.arguments<handle*, handle, const handle*, EdgeData..., std::size_t>();
  call.process.recorded.place_node(*std::get<0>(all), std::get<2>(all),
                                   std::get<sizeof...(EdgeData) + 3>(all));
}

template <node_reader Read, class... EdgeData>
void add(const api_call& call) {
  add_empty<EdgeData...>(call);
  const auto all = call.arguments<handle*, handle, handle, EdgeData..., std::size_t, const void*>();
  const work_list what = read_node(call, Read, std::get<sizeof...(EdgeData) + 4>(all));
  if (!call.process.recorded.extend_node(*std::get<0>(all), what)) call.process.lose_sight_of(what);
}

template <node_reader Read>
void change(const api_call& call) {
  const auto [node, parameters] = call.arguments<handle, const void*>();
  const work_list what = read_node(call, Read, parameters);
  if (!call.process.recorded.change_node(node, what)) call.process.lose_sight_of(what);
}

template <node_reader Read>
void change_executable(const api_call& call) {
  const auto [executable, node, parameters] = call.arguments<handle, handle, const void*>();
  const work_list what = read_node(call, Read, parameters);
  if (!call.process.recorded.change_node_of_executable(executable, node, what))
    call.process.lose_sight_of(what);
}

template <bool Adds, class... EdgeData>
void change_edges(const api_call& call) {
  const auto all = call.arguments<handle, const handle*, const handle*, EdgeData..., std::size_t>();
  for (std::size_t each = 0; each < std::get<sizeof...(EdgeData) + 3>(all); ++each) {
    const handle from = std::get<1>(all)[each];
    const handle to = std::get<2>(all)[each];
    Adds ? call.process.recorded.add_edge(std::get<0>(all), from, to)
         : call.process.recorded.remove_edge(from, to);
  }
}

template <void (graphs::*Make)(handle, handle)>
void make_from_graph(const api_call& call) {
  const auto [made, graph] = call.arguments<handle*, handle>();
  (call.process.recorded.*Make)(*made, graph);
}

}  // namespace

std::vector<call_handler> handlers_for_graphs() {
  return {
      {"cuGraphCreate", [](const api_call& call) { call.process.recorded.create(call.thread.new_graph); }},
      {"cuGraphClone", make_from_graph<&graphs::clone>},
      {"cuGraphAddKernelNode cuGraphAddKernelNode_v2", add<kernel_node>},
      {"cuGraphAddMemcpyNode", add<copy_node>},
      {"cuGraphAddMemsetNode", add<fill_node>},
      {"cuGraphAddBatchMemOpNode", add<batch_node>},
      {"cuGraphAddHostNode", add<plain_node<host_function>>},
      {"cuGraphAddChildGraphNode", add<child_node>},
      {"cuGraphAddEventRecordNode", add<event_node<event_record>>},
      {"cuGraphAddEventWaitNode", add<event_node<event_wait>>},
      {"cuGraphAddExternalSemaphoresSignalNode", add<plain_node<hidden_signal>>},
      {"cuGraphAddExternalSemaphoresWaitNode", add<plain_node<hidden_wait>>},
      {"cuGraphAddEmptyNode cuGraphAddMemAllocNode cuGraphAddMemFreeNode", add_empty<>},
      {"cuGraphAddNode", add<any_node>},
      {"cuGraphAddNode_v2 cuGraphAddNode_v3", add<any_node, handle>},
      {"cuGraphAddDependencies", change_edges<true>},
      {"cuGraphAddDependencies_v2", change_edges<true, handle>},
      {"cuGraphRemoveDependencies", change_edges<false>},
      {"cuGraphRemoveDependencies_v2", change_edges<false, handle>},
      {"cuGraphKernelNodeSetParams cuGraphKernelNodeSetParams_v2", change<kernel_node>},
      {"cuGraphMemcpyNodeSetParams", change<copy_node>},
      {"cuGraphMemsetNodeSetParams", change<fill_node>},
      {"cuGraphBatchMemOpNodeSetParams", change<batch_node>},
      {"cuGraphEventRecordNodeSetEvent", change<event_node<event_record>>},
      {"cuGraphEventWaitNodeSetEvent", change<event_node<event_wait>>},
      {"cuGraphNodeSetParams cuGraphNodeSetParams_v2", change<any_node>},
      {"cuGraphDestroyNode",
       [](const api_call& call) { call.process.recorded.change_node(call.first(), {}); }, true},
      {"cuGraphInstantiate cuGraphInstantiate_v2 cuGraphInstantiateWithFlags cuGraphInstantiateWithParams",
       make_from_graph<&graphs::instantiate>},
      {"cuGraphExecKernelNodeSetParams cuGraphExecKernelNodeSetParams_v2", change_executable<kernel_node>},
      {"cuGraphExecMemcpyNodeSetParams", change_executable<copy_node>},
      {"cuGraphExecMemsetNodeSetParams", change_executable<fill_node>},
      {"cuGraphExecBatchMemOpNodeSetParams", change_executable<batch_node>},
      {"cuGraphExecChildGraphNodeSetParams", change_executable<child_node>},
      {"cuGraphExecEventRecordNodeSetEvent", change_executable<event_node<event_record>>},
      {"cuGraphExecEventWaitNodeSetEvent", change_executable<event_node<event_wait>>},
      {"cuGraphHostNodeSetParams cuGraphExecHostNodeSetParams cuGraphExternalSemaphoresSignalNodeSetParams "
       "cuGraphExternalSemaphoresWaitNodeSetParams cuGraphExecExternalSemaphoresSignalNodeSetParams "
       "cuGraphExecExternalSemaphoresWaitNodeSetParams",
       nullptr},
      {"cuGraphExecNodeSetParams", change_executable<any_node>},
      {"cuGraphExecUpdate cuGraphExecUpdate_v2",
       [](const api_call& call) {
         const auto [executable, graph] = call.arguments<handle, handle>();
         call.process.recorded.update(executable, graph);
       }},
      {"cuGraphNodeSetEnabled",
       [](const api_call& call) {
         const auto [executable, node, enabled] = call.arguments<handle, handle, unsigned>();
         call.process.recorded.enable_node(executable, node, enabled != 0);
       }},
      {"cuGraphLaunch",
       [](const api_call& call) {
         const auto [executable, id] = call.arguments<handle, handle>();
         if (!call.is_captured(id))
           return call.process.replay(executable, call.process.order.queue_on(call.stream_named(id)),
                                      call.thread.who);
         for (const step& each : call.process.recorded.replay_of(executable).steps) {
           for (const work& part : each.what) call.submit(part, id);
         }
       }},
      {"cuGraphExecDestroy",
       [](const api_call& call) { call.process.recorded.destroy_executable(call.first()); }, true},
  };
}

}  // namespace cuconst::tool::observer
