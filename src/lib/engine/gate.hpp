// A write to several copies may take several calls, and another thread's launch must not land between them.
// That matters only where CUDA would have run the two one after the other: on one stream, or on the legacy
// stream and a blocking one. Any other launch goes on, since it may be what a stalled one is waiting for.
//
// Launches are many and must stay cheap, so there is no lock. Each side puts its stream in a slot and then
// looks at the other side's slots, so at least one sees the other. A launch that sees a write steps back, and
// a write that sees a launch waits for that call to return.
#pragma once

#include <atomic>

#include "../gpu/gpu.hpp"
#include "../shortcuts.hpp"

namespace CUCONST_LIB {

class gate {
 public:
  enum class side { launch, write };

  class pass {
   public:
    // `context` says whose default stream is meant.
    pass(gate& through, side of, gpu& driver, context_handle context, stream_handle stream);
    pass(const pass&) = delete;
    pass& operator=(const pass&) = delete;
    ~pass() { leave(); }

   private:
    void leave();
    bool is_ordered_with(std::atomic<std::uintptr_t>& theirs) const;
    std::atomic<std::uintptr_t>* write_in_the_way() const;

    gate& gate_;
    const side side_;
    gpu& driver_;
    const std::uintptr_t key_;
    std::atomic<std::uintptr_t>* slot_ = nullptr;
  };

 private:
  static constexpr std::size_t slot_count = 64;
  using slots = std::atomic<std::uintptr_t>[slot_count];
  static std::atomic<std::uintptr_t>& claim(slots& among, std::uintptr_t key);

  slots& launches_ = own_shortcuts.launch_slots;
  slots writes_ = {};
  std::atomic<int>& write_count_ = own_shortcuts.write_count;
};

}  // namespace CUCONST_LIB
