#include "transfer/contexts.hpp"

#include <algorithm>

#include "registry/failure.hpp"

namespace cuconst::transfer {

const driver& contexts::cuda() {
  if (!loaded_.load(std::memory_order_acquire)) {
    const driver loaded = load_driver(library_.c_str());
    const std::lock_guard lock(mutex_);
    if (!loaded_.load(std::memory_order_relaxed)) cuda_ = loaded;
    loaded_.store(true, std::memory_order_release);
  }
  return cuda_;
}

CUcontext contexts::current() {
  const driver& functions = cuda();
  CUcontext handle = nullptr;
  functions.check(functions.current_context(&handle), "name the current context");
  if (handle == nullptr) return primary(0);

  unsigned long long id = 0;
  const CUresult status = functions.context_id(handle, &id);
  if (status != CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    functions.check(status, "identify the current context");
    return handle;
  }
  // After a reset the handle stays current, and still names its device.
  CUdevice device = 0;
  functions.check(functions.current_device(&device), "name the current device");
  if (primary(device) != handle) functions.fail(status, "use the current context");
  return handle;
}

CUcontext contexts::primary(CUdevice device) {
  const driver& functions = cuda();
  unsigned flags = 0;
  int active = 0;
  CUcontext handle = nullptr;
  functions.check(functions.primary_state(device, &flags, &active), "examine the device");
  functions.check(functions.primary_retain(&handle, device), "start the device");
  // Keep the reference only if it is what keeps the context alive.
  if (active != 0) functions.check(functions.primary_release(device), "examine the device");
  return handle;
}

CUcontext contexts::of_stream(CUstream stream) {
  if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) return current();
  CUcontext handle = nullptr;
  cuda().check(cuda().stream_context(stream, &handle), "find the stream's device");
  return handle;
}

std::vector<CUcontext> contexts::of_all_devices() {
  std::vector<CUcontext> handles{current()};
  for (CUdevice device = 0; device < cuda().devices; ++device) {
    CUcontext handle = primary(device);
    if (handle != handles.front()) handles.push_back(handle);
  }
  return handles;
}

std::shared_ptr<context> contexts::state_of(CUcontext handle) {
  const driver& functions = cuda();
  unsigned long long id = 0;
  functions.check(functions.context_id(handle, &id), "identify the current context");
  const std::lock_guard lock(mutex_);
  for (const auto& each : known_) {
    if (each->id == id) return each;
  }

  for (std::size_t i = known_.size(); i-- > 0;) {
    if (!known_[i]->is_alive()) known_.erase(known_.begin() + static_cast<std::ptrdiff_t>(i));
  }
  std::shared_ptr<context> made = context::create(functions, handle, id);
  std::shared_ptr<last_values>& values = made->primary ? values_by_device_[made->device] : made->last;
  if (!values) values = std::make_shared<last_values>(last_values{{}, id});
  made->last = values;
  known_.push_back(made);
  return made;
}

std::vector<std::shared_ptr<context>> contexts::known() {
  const std::lock_guard lock(mutex_);
  return known_;
}

std::map<CUdevice, std::shared_ptr<last_values>> contexts::values_by_device() {
  const std::lock_guard lock(mutex_);
  return values_by_device_;
}

visit::entry::entry(const driver& functions, CUcontext handle) : cuda(functions) {
  CUcontext before = nullptr;
  cuda.check(cuda.current_context(&before), "name the current context");
  pushed = before != handle;
  if (pushed) cuda.check(cuda.push_context(handle), "switch to the device");
  cuda.exchange_capture_mode(&mode);
}

visit::entry::~entry() {
  cuda.exchange_capture_mode(&mode);
  CUcontext popped = nullptr;
  if (pushed) cuda.pop_context(&popped);
}

visit::visit(contexts& all, CUcontext handle) : entry_(all.cuda(), handle), home_(all.state_of(handle)) {}

stream_state visit::examine(CUstream stream, bool will_wait) const {
  const driver& cuda = home_->cuda;
  stream_state state;
  state.stream.handle = stream;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  const CUresult result = cuda.capture_info(stream, &status, &state.capture, &graph, nullptr, nullptr);
  const bool active = status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
    throw registry::failure(
        "the default stream cannot be used while a graph is captured; pass the captured stream",
        cudaErrorStreamCaptureImplicit);
  }
  cuda.check(result, "examine the stream");
  if (status == CU_STREAM_CAPTURE_STATUS_INVALIDATED) {
    cuda.fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "add to the graph");
  }
  if (active && will_wait) {
    throw registry::failure(
        "this call waits, which a stream that is being captured forbids; to capture a write, "
        "pass the stream",
        cudaErrorStreamCaptureUnsupported);
  }
  if (active) {
    state.graph = graph;
  } else {
    // Asking a captured stream for its number would end the capture.
    cuda.check(cuda.stream_id(stream, &state.stream.id), "identify the stream");
  }
  return state;
}

}  // namespace cuconst::transfer
