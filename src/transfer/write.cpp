#include "transfer/write.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "transfer/graph_storage.hpp"
#include "transfer/resolve.hpp"

namespace cuconst::transfer {
namespace {

using detail::manner;
using registry::failure;
using registry::variable;

variable& target_of(const detail::piece& part) { return registry::variable_at(part.target.start); }
std::size_t start_of(const detail::piece& part) { return part.target.start.offset + part.offset; }

// One write in one context.
class writer {
 public:
  writer(engine& state, const write_request& request)
      : state_(state), request_(request), culprit_(&target_of(request.pieces[0])) {}

  // With `trial` it stops before any copy changes.
  std::unique_ptr<claim> run(const visit& inside, bool trial);

  [[noreturn]] void fail(const failure& cause) const;

 private:
  const detail::piece* begin() const { return request_.pieces; }
  const detail::piece* end() const { return request_.pieces + request_.count; }
  bool waits() const { return request_.path.how == manner::wait || request_.path.how == manner::everywhere; }

  void pin_images();
  void make_ready(engine_lock& lock, context& home);
  void order(context& home);
  void remember(context& home);
  const std::byte* payload(context& home);
  void fence(context& home);
  void log(context& home, strategy used) const;
  std::unique_ptr<claim> take_claim(const visit& inside);

  engine& state_;
  const write_request& request_;
  variable* culprit_;
  stream_state stream_;
  source_kind kind_ = source_kind::value;
  bool foreign_stream_ = false;
  bool may_differ_ = false;
  std::vector<registry::image_pin> pins_;
};

void writer::pin_images() {
  std::set<std::string> paths;
  {
    const std::lock_guard lock(state_.mutex);
    for (const detail::piece& part : *this) {
      for (const auto& [id, copy] : target_of(part).copies) {
        if (copy.active) paths.insert(copy.home->path_to_pin());
      }
    }
  }
  for (const std::string& path : paths) {
    if (registry::image_pin pin = registry::pin_image(path)) pins_.push_back(std::move(pin));
  }
}

// Each step may let go of the lock, so it goes round until none did.
void writer::make_ready(engine_lock& lock, context& home) {
  for (bool thorough = true, again = true; again; thorough = false) {
    again = false;
    for (const detail::piece& part : *this) {
      culprit_ = &target_of(part);
      again |= resolve(state_, lock, home, *culprit_, thorough);
      again |= wait_for_hold(state_, lock, home.of(*culprit_).hold, stream_.stream.handle);
    }
  }
  state_.touched.clear();
  for (const detail::piece& part : *this) {
    culprit_ = &target_of(part);
    registry::registry::check_range("write", part.target, part.offset, part.size);
    const replicas& copies = home.of(*culprit_);
    require_code(home, copies);
    if (copies.sites.empty() && kind_ == source_kind::device) {
      throw failure("no loaded .cu file declares it, so it has no device memory", cudaErrorInvalidSymbol);
    }
    state_.touched.push_back(culprit_);
  }
  culprit_ = &target_of(*begin());
  if (request_.count == 1) return;
  std::sort(state_.touched.begin(), state_.touched.end());
  state_.touched.erase(std::unique(state_.touched.begin(), state_.touched.end()), state_.touched.end());
}

void writer::order(context& home) {
  for (variable* each : state_.touched) {
    replicas& copies = home.of(*each);
    if (request_.hold) prepare_hold(home, copies, stream_);
    order_after_holds(home.cuda, copies.hold, stream_);
    // Threads' own default streams run side by side, and their writes to several copies must not interleave.
    if (waits()) copies.writes.order_after(home.cuda, stream_.stream, true);
  }
}

void writer::remember(context& home) {
  for (const detail::piece& part : *this) {
    if (part.size == 0) continue;
    const std::size_t start = start_of(part);
    home.of(target_of(part)).written.add(start, start + part.size);
    if (!request_.remember || stream_.capturing() || kind_ == source_kind::device) continue;
    last_value& last = home.last->of(target_of(part));
    last.bytes.resize(target_of(part).size);
    last.known.add(start, start + part.size);
    std::memcpy(&last.bytes[start], part.data, part.size);
  }
}

// A value is never sent from the caller's memory: if that were pinned, CUDA would read it after we return.
const std::byte* writer::payload(context& home) {
  const bool is_value = kind_ == source_kind::value;
  const std::size_t size = is_value ? state_.layout.payload_size() : 0;
  std::byte* packed = nullptr;
  if (stream_.capturing() && (is_value || !pins_.empty())) {
    packed = store_with_graph(home.cuda, stream_.graph, size, pins_);
  }
  if (!is_value) return static_cast<const std::byte*>(begin()->data);
  if (packed == nullptr) {
    if (request_.count == 1) return &home.last->of(target_of(*begin())).bytes[start_of(*begin())];
    if (state_.payload.size() < size) state_.payload.resize(size);
    packed = state_.payload.data();
  }
  state_.layout.pack(request_.pieces, packed);
  return packed;
}

// A later hold or a late module must wait for this write, which takes an event. Beside a write to one copy,
// or on the legacy stream, an event costs too much. There the write is only noted, until the variable's first
// hold.
void writer::fence(context& home) {
  const live_stream& stream = stream_.stream;
  for (variable* each : state_.touched) {
    replicas& copies = home.of(*each);
    if (request_.hold) {
      copies.writes.clear(home.events);
      copies.on_legacy = false;
      copies.unfenced.reset();
    }
    const bool may_put_off = !waits() && copies.hold.released == nullptr;
    if (may_put_off && stream.handle == CU_STREAM_LEGACY) {
      copies.on_legacy = true;
    } else if (may_put_off && copies.sites.size() == 1 && copies.unfenced.value_or(stream.id) == stream.id) {
      copies.unfenced = stream.id;
    } else {
      copies.writes.record(home.events, stream, waits());
    }
  }
}

void writer::log(context& home, strategy used) const {
  for (const detail::piece& part : *this) {
    const std::size_t copies = home.of(target_of(part)).copy_count();
    warn((stream_.capturing() ? "captured " : "wrote ") + std::to_string(part.size) + " bytes at offset " +
         std::to_string(start_of(part)) + " of " + target_of(part).title() + " to " + std::to_string(copies) +
         (copies == 1 ? " copy" : " copies") + " on device " + std::to_string(home.device) + " [" +
         (copies == 0 ? "kept for later" : name_of(used)) + "]");
  }
}

std::unique_ptr<claim> writer::take_claim(const visit& inside) {
  auto held = std::make_unique<claim>(claim{inside.shared_home(), stream_.stream.handle, state_.touched});
  for (variable* each : held->variables) begin_hold(inside.home().of(*each).hold, held->stream);
  return held;
}

std::unique_ptr<claim> writer::run(const visit& inside, bool trial) {
  context& home = inside.home();
  const bool scatter = request_.path.how == manner::scatter;
  stream_ = inside.examine(request_.path.stream, waits());
  kind_ = request_.kind;
  foreign_stream_ = request_.like_cuda && !is_default(request_.path.stream) &&
                    state_.devices.of_stream(request_.path.stream) != home.handle;
  if (stream_.capturing()) {
    pin_images();
  } else {
    drop_pins_of_dead_graphs();
  }

  engine_lock lock(state_.mutex);
  if (scatter) load_scatter(lock, home);
  make_ready(lock, home);
  if (trial) return nullptr;
  if (kind_ == source_kind::unexamined && home.of(*culprit_).sites.size() > 1) {
    kind_ = kind_of_memory(home.cuda, begin()->data);
  }
  order(home);
  state_.layout.lay_out(home, request_.pieces, request_.count);
  remember(home);
  strategy used = strategy::single;
  if (!state_.layout.runs().empty()) {
    const shipment load{&state_.layout,      payload(home),   kind_,  stream_.stream,
                        stream_.capturing(), foreign_stream_, scatter};
    may_differ_ = true;
    used = state_.courier.send(home, load);
    if (!stream_.capturing() && !foreign_stream_) fence(home);
  }
  if (state_.logging) log(home, used);
  std::unique_ptr<claim> held = request_.hold ? take_claim(inside) : nullptr;
  lock.unlock();

  const CUresult status = waits() ? home.cuda.finish(stream_.stream.handle) : CUDA_SUCCESS;
  home.cuda.check(status, "finish the stream's work");
  return held;
}

void writer::fail(const failure& cause) const {
  const bool has_others =
      std::any_of(begin(), end(), [this](const auto& part) { return &target_of(part) != culprit_; });
  const std::string aftermath = may_differ_ ? "; the copies may now differ, until the next whole write" : "";
  blame(state_, request_.hold ? "hold" : "write", *culprit_, failure(cause.what() + aftermath, cause.code),
        has_others ? " and the rest of its batch" : "");
}

// Runs `steps` on a writer and gives its failure a name. While the process ends there is nothing left to
// write to.
template <class Steps>
std::unique_ptr<claim> guarded(engine& state, const write_request& request, Steps steps) {
  writer job(state, request);
  try {
    return steps(job);
  } catch (const failure& cause) {
    if (cause.code != cudaErrorCudartUnloading) job.fail(cause);
    return nullptr;
  }
}

// A device that none of the files has code for is left out, unless they all are.
void write_everywhere(engine& state, writer& job) {
  std::vector<CUcontext> able;
  const std::vector<CUcontext> handles = state.devices.of_all_devices();
  for (CUcontext handle : handles) {
    try {
      job.run(visit(state.devices, handle), true);
      able.push_back(handle);
    } catch (const failure& cause) {
      if (cause.code != cudaErrorNoKernelImageForDevice || (able.empty() && handle == handles.back())) throw;
    }
  }
  for (CUcontext handle : able) job.run(visit(state.devices, handle), false);
}

}  // namespace

void load_scatter(engine_lock& lock, context& home) {
  if (home.scatter.loaded()) return;
  scatter_kernels made;
  {
    const unlocked meanwhile(lock);
    made = scatter_kernels::load(home.cuda);
  }
  if (home.scatter.loaded()) {
    const unlocked meanwhile(lock);
    made.unload(home.cuda);
  } else {
    home.scatter = made;
  }
}

std::unique_ptr<claim> write_in(engine& state, CUcontext handle, const write_request& request) {
  return guarded(state, request, [&](writer& job) { return job.run(visit(state.devices, handle), false); });
}

std::unique_ptr<claim> write(engine& state, const write_request& request) {
  check_alone();
  if (request.count == 0) return nullptr;
  {
    const std::lock_guard lock(state.mutex);
    for (std::size_t i = 0; i < request.count; ++i) state.registry.check(request.pieces[i]);
  }
  return guarded(state, request, [&](writer& job) -> std::unique_ptr<claim> {
    if (request.path.how != manner::everywhere) {
      return job.run(visit(state.devices, request.like_cuda ? CU_STREAM_LEGACY : request.path.stream), false);
    }
    if (request.hold) throw failure("a hold is on one stream, not on all devices", cudaErrorInvalidValue);
    write_everywhere(state, job);
    return nullptr;
  });
}

}  // namespace cuconst::transfer
