#include "gpu_context.hpp"

#include "../os/os.hpp"

namespace CUCONST_LIB {

void fence_set::order_after(gpu& driver, const stream_facts& stream, const range& bytes, kinds wanted) const {
  for (std::size_t i = 0; i < used_; ++i) {
    const fence& each = fences_[i];
    const bool may_be_elsewhere = each.stream != stream.id || stream.may_reuse_id;
    if (may_be_elsewhere && each.is_among(wanted) && each.bytes.overlaps(bytes))
      driver.order_after(each.event, stream.handle);
  }
}

void fence_set::record(gpu_context& device, const stream_facts& stream, const range& bytes, kinds awaited,
                       bool is_of_graph) {
  for (std::size_t i = used_; i-- > 0;) {
    const fence& each = fences_[i];
    const bool is_behind_it = each.stream == stream.id || each.is_among(awaited);
    const bool is_as_binding = each.is_of_graph || !is_of_graph;
    if (!is_behind_it || !is_as_binding || !bytes.covers(each.bytes)) continue;
    if (stream.may_reuse_id && !each.is_among(awaited)) device.driver.order_after(each.event, stream.handle);
    std::swap(fences_[i], fences_[--used_]);
  }
  if (used_ >= prune_at_) {
    prune(device.driver);
    prune_at_ = 8 + 2 * used_;
  }
  if (used_ == fences_.size()) fences_.push_back({device.create_event(), 0, {}, false});
  device.driver.record(fences_[used_].event, stream.handle);
  fences_[used_] = {fences_[used_].event, stream.id, bytes, is_of_graph};
  ++used_;
}

bool fence_set::prune(gpu& driver) {
  for (std::size_t i = used_; i-- > 0;) {
    if (driver.has_passed(fences_[i].event)) std::swap(fences_[i], fences_[--used_]);
  }
  return used_ == 0;
}

std::byte* staging::memory(gpu_context& device) {
  if (memory_ != nullptr) return memory_;
  const std::lock_guard lock(device.mutex);
  const entered inside(device.driver, device.handle);
  if (memory_ == nullptr) memory_ = device.driver.allocate_pinned(segment_count * largest);
  return memory_;
}

// Any free segment will do, so one stalled stream does not hold up the rest. The current one is asked about
// last, since the GPU is least likely to be done with it.
staging::loan::loan(gpu_context& device, std::size_t size) : device_(device) {
  if (size == 0 || size > largest) return;
  staging& stage = device.stage;
  const std::size_t first = stage.current_;
  for (std::size_t step = 0; step <= segment_count; ++step) {
    const std::size_t index = (first + step) % segment_count;
    segment& candidate = stage.segments_[index];
    if (candidate.is_lent.exchange(true)) continue;
    try {
      if (step != 0 && size > largest - candidate.used && candidate.fences.prune(device.driver))
        candidate.used = 0;
      if (size <= largest - candidate.used) room = stage.memory(device) + index * largest + candidate.used;
    } catch (...) {
      candidate.is_lent = false;
      throw;
    }
    if (room != nullptr) {
      constexpr std::size_t cache_line = 64;
      from_ = &candidate;
      candidate.used += (size + cache_line - 1) / cache_line * cache_line;
      stage.current_ = index;
      return;
    }
    candidate.is_lent = false;
  }
}

staging::loan::~loan() {
  if (from_ != nullptr) from_->is_lent = false;
}

void staging::loan::keep_for(const stream_facts& stream) const {
  try {
    from_->fences.record(device_, stream, all_bytes, fence_set::kinds::none);
  } catch (const failure&) {
    device_.driver.finish(stream.handle);  // nothing else would keep the room from being used again too soon
    throw;
  }
}

void staging::give_back(gpu& driver) {
  for (segment& each : segments_) {
    while (each.is_lent.exchange(true)) os::pause();
  }
  if (std::byte* const memory = memory_.exchange(nullptr)) driver.free_pinned(memory);
}

gpu_context::gpu_context(gpu& opened, context_handle context, std::uint64_t number, context_facts described)
    : driver(opened),
      handle(context),
      id(number),
      facts(std::move(described)),
      can_write_words(facts.can_write_words),
      can_batch(facts.can_batch) {}

event_handle gpu_context::create_event() {
  const entered inside(driver, handle);
  return driver.create_event();
}

address gpu_context::allocate(std::size_t size) {
  const entered inside(driver, handle);
  return driver.allocate(size);
}

void gpu_context::free(address memory) {
  const entered inside(driver, handle);
  driver.free(memory, idle_stream().handle);
}

address gpu_context::allocate_for_good(std::size_t size) {
  const address memory = allocate(size);
  const std::lock_guard lock(mutex);
  return allocations_.push_back(memory);
}

address gpu_context::take_pinned(std::size_t size) {
  const std::lock_guard lock(mutex);
  for (pinned_block& each : pinned_) {
    if (each.size < size || each.is_taken || !each.users.prune(driver)) continue;
    each.is_taken = true;
    return number(each.start);
  }
  const entered inside(driver, handle);
  std::size_t rounded = 4096;  // so that growing sizes do not pile up
  while (rounded < size) rounded *= 2;
  return number(pinned_.push_back(pinned_block{driver.allocate_pinned(rounded), rounded, true, {}}).start);
}

void gpu_context::return_pinned(address memory, const stream_facts* user) {
  const std::lock_guard lock(mutex);
  for (pinned_block& each : pinned_) {
    if (number(each.start) != memory) continue;
    if (user != nullptr) each.users.record(*this, *user, all_bytes, fence_set::kinds::none);
    each.is_taken = false;
  }
}

std::size_t gpu_context::pinned_in_use() {
  const std::lock_guard lock(mutex);
  std::size_t total = 0;
  for (pinned_block& each : pinned_) total += each.is_taken || !each.users.prune(driver) ? each.size : 0;
  return total;
}

void gpu_context::give_back() {
  const entered inside(driver, handle);
  stage.give_back(driver);
  for (const pinned_block& each : std::exchange(pinned_, {})) driver.free_pinned(each.start);
  for (const address each : std::exchange(allocations_, {})) free(each);
}

stream_facts gpu_context::idle_stream() {
  const std::lock_guard lock(mutex);
  if (idle_.id == 0) {
    const entered inside(driver, handle);
    if (idle_.handle == nullptr) idle_.handle = driver.create_stream(false);
    idle_ = driver.examine(idle_.handle);
  }
  return idle_;
}

void gpu_context::copy_now(address target, address source, std::size_t size, gpu::direction way) {
  const entered inside(driver, handle);
  stream_handle stream = idle_stream().handle;
  driver.copy(target, source, size, way, stream);
  driver.finish(stream);
}

// Two threads may both load it, which wastes a few kilobytes.
void* gpu_context::load_scatter() {
  if (scatter != nullptr) return scatter;
  const entered inside(driver, handle);
  token loaded = driver.load_scatter();
  const std::lock_guard lock(mutex);
  if (scatter == nullptr) scatter = (loaded_scatter_ = std::move(loaded)).get();
  return scatter;
}

void gpu_context::try_to_load_scatter() {
  try {
    if (!has_tried_scatter_.exchange(true)) load_scatter();
  } catch (const failure&) {
    // A machine may forbid compiling PTX. Only a program that scatters needs to hear of that, and then it
    // will.
  }
}

}  // namespace CUCONST_LIB
