#include "graph_storage.hpp"

namespace CUCONST_LIB {

void graph_storage::bury(void* ended) {
  auto* const gone = static_cast<record*>(ended);
  std::atomic<record*>& dead = gone->owner->dead_;
  gone->tokens.clear();
  gone->next_dead = dead.load();
  while (!dead.compare_exchange_weak(gone->next_dead, gone)) continue;
}

address graph_storage::keep(const shared_ptr<gpu_context>& device, graph_handle graph, vector<token> tokens,
                            std::size_t size, memory_kind kind) {
  auto* const kept = new record{this, device, std::move(tokens), kind == memory_kind::pinned};
  device->driver.call_at_end(graph, bury, kept);
  if (size == 0) return 0;
  kept->start = kept->is_pinned ? device->take_pinned(size) : device->allocate(size);
  kept->size = size;
  const std::lock_guard lock(mutex_);
  by_end_[kept->start + size] = kept;
  return kept->start;
}

bool graph_storage::has(address byte) {
  const std::lock_guard lock(mutex_);
  const auto found = by_end_.upper_bound(byte);
  if (found == by_end_.end() || found->second->start > byte) return false;
  return !found->second->device->has_ended && !found->second->device->is_given_back;
}

void graph_storage::collect_dead() {
  for (record* next = dead_.exchange(nullptr); next != nullptr;) {
    const unique_ptr<record> gone(std::exchange(next, next->next_dead));
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.find(gone->start + gone->size);
    if (found == by_end_.end() || found->second != gone.get()) continue;
    by_end_.erase(found);
    if (gone->device->has_ended || gone->device->is_given_back) continue;
    quietly([&] {
      gone->is_pinned ? gone->device->return_pinned(gone->start) : gone->device->free(gone->start);
    });
  }
}

void graph_storage::give_back(gpu_context& device) {
  const std::lock_guard lock(mutex_);
  for (auto each = by_end_.begin(); each != by_end_.end();) {
    const record& kept = *each->second;
    const bool is_its_own = kept.device.get() == &device && !kept.is_pinned;
    each = is_its_own ? by_end_.erase(each) : ++each;
    if (is_its_own) device.free(kept.start);
  }
}

}  // namespace CUCONST_LIB
