#include "transfer/context.hpp"

namespace cuconst::transfer {
namespace {

// An allocation's number is never reused, and asking about freed memory is allowed: it gives 0.
CUresult allocation_id(const driver& cuda, const void* memory, unsigned long long& id) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* result = &id;
  return cuda.pointer_attributes(1, &attribute, &result, as_address(memory));
}

bool is_primary(const driver& cuda, CUcontext handle, CUdevice device) {
  if (!cuda.is_started(device)) return false;
  CUcontext primary = nullptr;
  cuda.check(cuda.primary_retain(&primary, device), "examine the device");
  cuda.check(cuda.primary_release(device), "examine the device");
  return primary == handle;
}

}  // namespace

last_value& last_values::start(const registry::variable& variable) {
  return values[variable] = {{}, {}, variable.generation};
}

std::shared_ptr<context> context::create(const driver& cuda, CUcontext handle, unsigned long long id) {
  const relaxed_capture allowed(cuda);
  void* pinned = nullptr;
  CUstream stream = nullptr;
  try {
    cuda.check(cuda.allocate_pinned(&pinned, staging::capacity, 0), "allocate pinned memory");
    auto made = std::make_shared<context>(cuda, static_cast<std::byte*>(pinned));
    made->handle = handle;
    made->id = id;
    cuda.check(allocation_id(cuda, pinned, made->pinned_id_), "examine pinned memory");
    cuda.check(cuda.current_device(&made->device), "name the current device");
    made->primary = is_primary(cuda, handle, made->device);
    int words = 0;
    cuda.check(cuda.device_attribute(&words, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, made->device),
               "examine the device");
    made->can_write_words = words != 0;
    made->can_batch = cuda.copy_batch_12 != nullptr || cuda.copy_batch_13 != nullptr;
    cuda.check(cuda.create_stream(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
    made->own_stream.handle = stream;
    cuda.check(cuda.stream_id(stream, &made->own_stream.id), "identify a stream");
    return made;
  } catch (...) {
    if (stream != nullptr) cuda.destroy_stream(stream);
    if (pinned != nullptr) cuda.free_pinned(pinned);
    throw;
  }
}

bool context::is_alive() const {
  unsigned long long now = 0;
  const CUresult status = allocation_id(cuda, stage.memory(), now);
  if (status == CUDA_ERROR_INVALID_VALUE) return false;
  cuda.check(status, "examine pinned memory");
  return now == pinned_id_;
}

// Holds and fences carry over when a variable comes back with another size.
replicas& context::start(const registry::variable& variable) {
  replicas& state = states_[variable];
  if (state.baseline != 0) cuda.free(state.baseline);
  state.baseline = 0;
  state.generation = variable.generation;
  state.revision = 0;
  state.sites.clear();
  state.written = {};
  return state;
}

bool context::has_written(const registry::variable& variable) const {
  const replicas* state = states_.find(variable);
  return state != nullptr && state->generation == variable.generation && !state->written.empty();
}

void context::order_after(CUstream earlier, CUstream later) {
  CUevent event = events.peek();
  cuda.check(cuda.record_event(event, earlier, 0), "record an event");
  cuda.check(cuda.wait_for_event(later, event, 0), "order two streams");
}

void context::order_after_everything(CUstream later) {
  const relaxed_capture allowed(cuda);
  if (cuda.record_context == nullptr) return cuda.check(cuda.wait_for_context(), "wait for the device");
  CUevent event = events.peek();
  cuda.check(cuda.record_context(handle, event), "record an event");
  cuda.check(cuda.wait_for_event(later, event, 0), "order two streams");
}

void context::order_after_writes(replicas& state, live_stream stream) {
  // That stream may have been destroyed, with its work still queued.
  if (state.unfenced && *state.unfenced != stream.id) order_after_everything(stream.handle);
  if (state.on_legacy && stream.handle != CU_STREAM_LEGACY) order_after(CU_STREAM_LEGACY, stream.handle);
  state.writes.order_after(cuda, stream);
}

}  // namespace cuconst::transfer
