#include "transfer/hold.hpp"

namespace cuconst::transfer {
namespace {

// True if the chain of holders who wait for each other leads back to this thread.
bool would_deadlock(const engine& state, const hold_state* wanted) {
  for (std::size_t steps = 0; steps <= state.waiting.size() && wanted->depth != 0; ++steps) {
    if (wanted->holder == std::this_thread::get_id()) return true;
    const auto next = state.waiting.find(wanted->holder);
    if (next == state.waiting.end()) break;
    wanted = next->second;
  }
  return false;
}

void mark_end(const driver& cuda, hold_state& hold, const stream_state& stream) {
  const unsigned flags = stream.capturing() ? CU_EVENT_RECORD_EXTERNAL : CU_EVENT_RECORD_DEFAULT;
  cuda.check(cuda.record_event(hold.released, stream.stream.handle, flags), "record an event");
  if (!stream.capturing()) return;
  cuda.check(cuda.record_event(hold.released_in_graph, stream.stream.handle, 0), "record an event");
  hold.capture = stream.capture;
}

void mark_ends(engine& state, const claim& held) {
  if (!held.home->is_alive()) return;
  const visit inside(state.devices, held.home->handle);
  const stream_state stream = inside.examine(held.stream, false);
  const std::lock_guard lock(state.mutex);
  for (registry::variable* variable : held.variables) {
    hold_state& hold = held.home->of(*variable).hold;
    if (hold.depth == 1) mark_end(held.home->cuda, hold, stream);
  }
}

}  // namespace

bool wait_for_hold(engine& state, engine_lock& lock, const hold_state& hold, CUstream stream) {
  if (hold.depth == 0) return false;
  const std::thread::id self = std::this_thread::get_id();
  if (hold.holder == self) {
    if (hold.stream == stream) return false;
    throw registry::failure(
        "this thread holds it on another stream; write on the held stream, or end the hold first",
        cudaErrorIllegalState);
  }
  if (would_deadlock(state, &hold)) {
    throw registry::failure(
        "its holder is waiting for a variable that this thread holds; take both with batch::hold",
        cudaErrorIllegalState);
  }
  state.waiting.emplace(self, &hold);
  state.hold_released.wait(lock);
  state.waiting.erase(self);
  return true;
}

void order_after_holds(const driver& cuda, const hold_state& hold, const stream_state& stream) {
  if (hold.released == nullptr) return;
  // An external wait looks at the event anew each time the graph is launched.
  const unsigned flags = stream.capturing() ? CU_EVENT_WAIT_EXTERNAL : CU_EVENT_WAIT_DEFAULT;
  if (stream.capturing() && hold.capture == stream.capture) {
    cuda.check(cuda.wait_for_event(stream.stream.handle, hold.released_in_graph, 0), "order two streams");
  } else {
    cuda.check(cuda.wait_for_event(stream.stream.handle, hold.released, flags), "order two streams");
  }
}

void prepare_hold(context& home, replicas& copies, const stream_state& stream) {
  for (CUevent* event : {&copies.hold.released_in_graph, &copies.hold.released}) {
    CUevent made = *event;
    if (made == nullptr)
      home.cuda.check(home.cuda.create_event(&made, CU_EVENT_DISABLE_TIMING), "create an event");
    *event = made;
  }
  if (!stream.capturing()) home.order_after_writes(copies, stream.stream);
}

void begin_hold(hold_state& hold, CUstream stream) {
  hold.holder = std::this_thread::get_id();
  hold.stream = stream;
  ++hold.depth;
}

void release(engine& state, const claim& held) noexcept {
  try {
    mark_ends(state, held);
  } catch (const registry::failure& cause) {
    const bool is_moot =
        cause.code == cudaErrorCudartUnloading || cause.code == cudaErrorStreamCaptureInvalidated;
    if (!is_moot && held.home->cuda.finish(held.stream) != CUDA_SUCCESS) {
      warn(std::string("later writes may not wait for the work of a hold: ") + cause.what());
    }
  }
  const std::lock_guard lock(state.mutex);
  for (registry::variable* variable : held.variables) --held.home->of(*variable).hold.depth;
  state.hold_released.notify_all();
}

}  // namespace cuconst::transfer
