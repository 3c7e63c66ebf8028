#include "transfer/fences.hpp"

#include <algorithm>

namespace cuconst::transfer {

CUevent event_pool::take() {
  CUevent event = nullptr;
  if (spare_.empty()) {
    cuda_->check(cuda_->create_event(&event, CU_EVENT_DISABLE_TIMING), "create an event");
  } else {
    event = spare_.back();
    spare_.pop_back();
  }
  return event;
}

void fence_set::record(event_pool& events, live_stream stream, bool awaited) {
  auto mine =
      std::find_if(fences_.begin(), fences_.end(), [&](const fence& f) { return f.stream == stream.id; });
  if (mine == fences_.end()) {
    if (fences_.size() >= prune_at_) {
      prune(events);
      prune_at_ = 8 + 2 * fences_.size();
    }
    mine = fences_.insert(fences_.end(), {stream.id, events.take(), awaited});
  }
  mine->awaited = awaited;
  events.cuda().check(events.cuda().record_event(mine->event, stream.handle, 0), "record an event");
}

void fence_set::order_after(const driver& cuda, live_stream stream, bool only_awaited) const {
  for (const fence& each : fences_) {
    if (each.stream == stream.id || (only_awaited && !each.awaited)) continue;
    cuda.check(cuda.wait_for_event(stream.handle, each.event, 0), "order two streams");
  }
}

bool fence_set::prune(event_pool& events) {
  const relaxed_capture allowed(events.cuda());
  for (std::size_t i = fences_.size(); i-- > 0;) {
    const CUresult status = events.cuda().query_event(fences_[i].event);
    if (status == CUDA_ERROR_NOT_READY) continue;
    events.cuda().check(status, "query an event");
    events.give_back(fences_[i].event);
    fences_[i] = fences_.back();
    fences_.pop_back();
  }
  return fences_.empty();
}

void fence_set::clear(event_pool& events) {
  for (const fence& each : fences_) events.give_back(each.event);
  fences_.clear();
}

}  // namespace cuconst::transfer
