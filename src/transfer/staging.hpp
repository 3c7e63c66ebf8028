// A batched copy is fastest from pinned memory, which the GPU reads later. This is a fixed amount of it,
// handed out front to back in a few segments. A segment is used again once the GPU has passed all its fences.
#pragma once

#include <array>
#include <cstddef>

#include "transfer/fences.hpp"
#include "transfer/strategy.hpp"

namespace cuconst::transfer {

class staging {
 public:
  static constexpr std::size_t segment_count = 8;
  static constexpr std::size_t capacity = segment_count * largest_staged;

  explicit staging(std::byte* memory) : memory_(memory) {}
  const std::byte* memory() const { return memory_; }

  // Room for `size` bytes, or null while the GPU still needs all of it. Never waits.
  std::byte* take(event_pool& events, std::size_t size);

  // Call after queueing the copy that reads what `take` gave.
  void fence(event_pool& events, live_stream stream) { fences_[current_].record(events, stream); }

 private:
  std::byte* memory_;
  std::array<fence_set, segment_count> fences_;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace cuconst::transfer
