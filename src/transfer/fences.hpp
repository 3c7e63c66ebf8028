// A fence is an event recorded behind a write. It lets other streams wait for the write, and the host learn
// that the write is over, even after the user has destroyed the stream.
#pragma once

#include <vector>

#include "transfer/driver.hpp"

namespace cuconst::transfer {

// Events are reused and never destroyed; they go with their context.
class event_pool {
 public:
  explicit event_pool(const driver& cuda) : cuda_(&cuda) {}
  const driver& cuda() const { return *cuda_; }
  CUevent take();
  void give_back(CUevent event) { spare_.push_back(event); }

  // An event to record and wait for at once. A wait keeps its meaning when the event is recorded again.
  CUevent peek() {
    if (spare_.empty()) give_back(take());
    return spare_.back();
  }

 private:
  const driver* cuda_;
  std::vector<CUevent> spare_;
};

// A stream that is not being captured, with the number that identifies it for good.
struct live_stream {
  static constexpr unsigned long long legacy_id = ~0ULL;

  CUstream handle = nullptr;
  unsigned long long id = 0;
};

// The latest fence of each stream that used something.
class fence_set {
 public:
  // `awaited` marks a write that its caller waits for.
  void record(event_pool& events, live_stream stream, bool awaited = false);

  // Makes `stream` wait, on the GPU, for the other streams' fences.
  void order_after(const driver& cuda, live_stream stream, bool only_awaited = false) const;

  // Drops the fences that the GPU has passed, and says whether that was all. Asking is slow: 1.6 us for each.
  bool prune(event_pool& events);

  void clear(event_pool& events);

 private:
  struct fence {
    unsigned long long stream;
    CUevent event;
    bool awaited;
  };
  std::vector<fence> fences_;
  std::size_t prune_at_ = 8;
};

}  // namespace cuconst::transfer
