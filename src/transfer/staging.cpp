#include "transfer/staging.hpp"

namespace cuconst::transfer {

std::byte* staging::take(event_pool& events, std::size_t size) {
  if (size > largest_staged) return nullptr;
  if (size > largest_staged - used_) {
    // Any free segment will do, so one stalled stream does not hold up the rest.
    std::size_t step = 1;
    while (step <= segment_count && !fences_[(current_ + step) % segment_count].prune(events)) ++step;
    if (step > segment_count) return nullptr;
    current_ = (current_ + step) % segment_count;
    used_ = 0;
  }
  std::byte* const room = memory_ + current_ * largest_staged + used_;
  constexpr std::size_t cache_line = 64;
  used_ += (size + cache_line - 1) / cache_line * cache_line;
  return room;
}

}  // namespace cuconst::transfer
