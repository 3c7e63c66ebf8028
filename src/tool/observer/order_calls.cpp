// The handlers for calls that put work in order: those of streams, events and captures, and those that wait.
#include <cuda.h>

#include "tool/observer/api_call.hpp"

namespace cuconst::tool::observer {
namespace {

// In a capture these two make a node only if the event is external.
void record_event(const api_call& call) {
  const auto [event, id] = call.arguments<handle, handle>();
  const stream& on = call.process.order.find(call.stream_named(id));
  if (on.capture && call.thread.new_node == nullptr) return call.process.order.record_in_capture(event, on);
  call.submit(event_record{event}, id);
}

void wait_for_event(const api_call& call) {
  const auto [id, event] = call.arguments<handle, handle>();
  if (call.thread.new_node == nullptr && call.process.order.wait_in_capture(event, call.stream_named(id)))
    return;
  call.submit(event_wait{event}, id);
}

template <class... EdgeData>
void update_capture(const api_call& call) {
  constexpr std::size_t skipped = sizeof...(EdgeData);
  const auto all = call.arguments<handle, const handle*, EdgeData..., std::size_t, unsigned>();
  auto& capture = call.process.order.find(call.stream_named(std::get<0>(all))).capture;
  if (!capture) return;
  if (std::get<skipped + 3>(all) == CU_STREAM_SET_CAPTURE_DEPENDENCIES) capture->last_nodes.clear();
  const handle* nodes = std::get<1>(all);
  capture->last_nodes.insert(capture->last_nodes.end(), nodes, nodes + std::get<skipped + 2>(all));
}

void finish_stream(const api_call& call) {
  work_order& order = call.process.order;
  order.finish(order.to_finish(call.stream_named(call.first())).after, call.thread.began_at);
}

void finish_event(const api_call& call, handle event) {
  call.process.order.finish_event(event, call.thread.began_at);
}

}  // namespace

std::vector<call_handler> handlers_for_order() {
  using std::size_t;
  return {
      {"cuStreamCreate cuStreamCreateWithPriority",
       [](const api_call& call) {
         const auto [made, flags] = call.arguments<handle*, unsigned>();
         call.process.order.create_stream(*made, call.process.copies.owner_of_variables(call.context),
                                          (flags & CU_STREAM_NON_BLOCKING) == 0);
       }},
      {"cuGreenCtxStreamCreate",
       [](const api_call& call) {
         const auto [made, green] = call.arguments<handle*, handle>();
         call.process.order.create_stream(*made, call.process.copies.owner_of_variables(green), false);
       }},
      {"cuStreamDestroy cuStreamDestroy_v2",
       [](const api_call& call) { call.process.order.destroy_stream(call.first()); }, true},
      {"cuEventDestroy cuEventDestroy_v2",
       [](const api_call& call) { call.process.order.destroy_event(call.first()); }, true},
      {"cuEventRecord cuEventRecordWithFlags", record_event},
      {"cuStreamWaitEvent", wait_for_event},
      // These join all the streams of a context.
      {"cuCtxRecordEvent cuCtxWaitEvent cuGreenCtxRecordEvent cuGreenCtxWaitEvent",
       [](const api_call& call) { call.process.order.finish_all(); }},

      {"cuStreamSynchronize",
       [](const api_call& call) {
         call.process.memory.settle();
         finish_stream(call);
       }},
      {"cuStreamQuery", finish_stream},
      {"cuEventSynchronize cuEventQuery", [](const api_call& call) { finish_event(call, call.first()); }},
      {"cuEventElapsedTime cuEventElapsedTime_v2",
       [](const api_call& call) {
         const auto [time, start, end] = call.arguments<float*, handle, handle>();
         for (const handle event : {start, end}) finish_event(call, event);
       }},
      {"cuCtxSynchronize",
       [](const api_call& call) {
         call.process.memory.settle();
         call.wait_for_context(call.context);
       }},
      {"cuCtxSynchronize_v2",
       [](const api_call& call) {
         call.process.memory.settle();
         call.wait_for_context(call.first() != nullptr ? call.first() : call.context);
       }},

      {"cuStreamBeginCapture cuStreamBeginCapture_v2",
       [](const api_call& call) {
         call.process.recorded.create(call.thread.new_graph);
         call.process.order.begin_capture(call.stream_named(call.first()), {call.thread.new_graph, {}});
       }},
      {"cuStreamBeginCaptureToGraph",
       [](const api_call& call) {
         const auto [id, graph, nodes, edges, count] =
             call.arguments<handle, handle, const handle*, handle, size_t>();
         call.process.order.begin_capture(call.stream_named(id), {graph, {nodes, nodes + count}});
       }},
      // It changes the nodes that the graph has, and nothing tells which call is for which.
      {"cuStreamBeginRecaptureToGraph",
       [](const api_call& call) {
         const auto [id, mode, graph] = call.arguments<handle, unsigned, handle>();
         call.process.recorded.replace_by(graph, unknown_work{"a graph that was captured again"});
         call.process.order.begin_capture(call.stream_named(id), {graph, {}});
       }},
      {"cuStreamUpdateCaptureDependencies", update_capture<>},
      {"cuStreamUpdateCaptureDependencies_v2", update_capture<handle>},
      // A capture also ends where this call fails.
      {"cuStreamEndCapture",
       [](const api_call& call) { call.process.order.end_capture(call.stream_named(call.first())); }, true},
  };
}

}  // namespace cuconst::tool::observer
