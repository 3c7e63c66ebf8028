#include "transfer/contexts.hpp"

#include "registry/failure.hpp"

namespace cuconst::transfer {

const driver& contexts::load() {
  const driver loaded = load_driver(library_.c_str());
  const std::lock_guard lock(mutex_);
  if (!loaded_.load(std::memory_order_relaxed)) cuda_ = loaded;
  loaded_.store(true, std::memory_order_release);
  return cuda_;
}

CUcontext contexts::current_or_none() {
  CUcontext handle = nullptr;
  cuda().check(cuda_.current_context(&handle), "name the current context");
  return handle;
}

CUcontext contexts::current() {
  CUcontext handle = current_or_none();
  return handle != nullptr ? handle : primary(0);
}

CUcontext contexts::primary(CUdevice device) {
  const driver& functions = cuda();
  const bool was_started = functions.is_started(device);
  CUcontext handle = nullptr;
  functions.check(functions.primary_retain(&handle, device), "start the device");
  // Keep the reference only if it is what keeps the context alive.
  if (was_started) functions.check(functions.primary_release(device), "examine the device");
  return handle;
}

CUcontext contexts::of_stream(CUstream stream) {
  if (is_default(stream)) return current();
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

// After a reset the primary context stays current and still names its device, but must be started again.
unsigned long long contexts::identify(CUcontext handle, bool may_have_ended) {
  const driver& functions = cuda();
  CUdevice device = -1;
  if (may_have_ended) {
    const std::lock_guard lock(mutex_);
    for (const auto& each : known_) {
      if (each->primary && each->handle == handle) device = each->device;
    }
  }
  // Where we can, ask in a way that cannot fail, for compute-sanitizer reports every call that does.
  if (device >= 0 && !functions.is_started(device)) primary(device);

  unsigned long long id = 0;
  CUresult status = functions.context_id(handle, &id);
  if (status == CUDA_ERROR_CONTEXT_IS_DESTROYED && functions.current_device(&device) == CUDA_SUCCESS &&
      primary(device) == handle) {
    status = functions.context_id(handle, &id);
  }
  functions.check(status, "use the current context");
  return id;
}

std::shared_ptr<context> contexts::state_of(CUcontext handle, bool may_have_ended) {
  const driver& functions = cuda();
  const unsigned long long id = identify(handle, may_have_ended);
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

void visit::entry::enter(const driver& cuda, CUcontext handle) {
  cuda.check(cuda.push_context(handle), "switch to the device");
  pushed_with = &cuda;
}

visit::entry::~entry() {
  CUcontext popped = nullptr;
  if (pushed_with != nullptr) pushed_with->pop_context(&popped);
}

visit::visit(contexts& all, CUcontext handle) {
  if (handle != all.current_or_none()) entry_.enter(all.cuda(), handle);
  home_ = all.state_of(handle, true);
}

visit::visit(contexts& all, CUstream stream) {
  CUcontext before = all.current_or_none();
  CUcontext handle = is_default(stream) && before != nullptr ? before : all.of_stream(stream);
  if (handle != before) entry_.enter(all.cuda(), handle);
  home_ = all.state_of(handle, is_default(stream));
}

stream_state visit::examine(CUstream stream, bool will_wait) const {
  const driver& cuda = home_->cuda;
  stream_state state;
  state.stream = {stream, live_stream::legacy_id};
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
  } else if (stream != CU_STREAM_LEGACY) {
    // Asking a captured stream for its number would end the capture.
    cuda.check(cuda.stream_id(stream, &state.stream.id), "identify the stream");
  }
  return state;
}

}  // namespace cuconst::transfer
