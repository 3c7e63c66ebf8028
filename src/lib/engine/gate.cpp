#include "gate.hpp"

#include "../os/os.hpp"

namespace CUCONST_LIB {
namespace {

// Handles leave these bits of a key free.
constexpr std::uintptr_t legacy_mark = 1;
constexpr std::uintptr_t per_thread_mark = 2;
constexpr std::uintptr_t examined_mark =
    4;  // the slot's owner must stay, so that its stream is not destroyed

}  // namespace

std::atomic<std::uintptr_t>& gate::claim(slots& among, std::uintptr_t key) {
  const std::size_t start = cuconst_shortcuts::first_slot(key);
  for (;; os::pause()) {
    for (std::size_t step = 0; step < slot_count; ++step) {
      std::atomic<std::uintptr_t>& slot = among[(start + step) % slot_count];
      std::uintptr_t empty = 0;
      if (slot.compare_exchange_strong(empty, key)) return slot;
    }
  }
}

bool gate::pass::is_ordered_with(std::atomic<std::uintptr_t>& theirs) const {
  std::uintptr_t other = theirs.load() & ~examined_mark;
  if (other == 0) return false;
  if (other == key_) return (key_ & per_thread_mark) == 0;
  if (((key_ | other) & legacy_mark) == 0) return false;
  const std::uintptr_t marks = legacy_mark | per_thread_mark;
  if ((key_ & marks) != 0 && (other & marks) != 0) return (key_ & ~marks) == (other & ~marks);
  if ((key_ & marks) == 0) return driver_.is_blocking(reinterpret_cast<stream_handle>(key_));

  // If the slot has just changed, the caller looks again.
  if (!theirs.compare_exchange_strong(other, other | examined_mark)) return true;
  const bool is_blocking = driver_.is_blocking(reinterpret_cast<stream_handle>(other));
  theirs = other;
  return is_blocking;
}

gate::pass::pass(gate& through, side of, gpu& driver, context_handle context, stream_handle stream)
    : gate_(through), side_(of), driver_(driver), key_(cuconst_shortcuts::key_of(context, stream)) {
  if (of == side::write) {
    slot_ = &claim(gate_.writes_, key_);
    ++gate_.write_count_;
    for (std::atomic<std::uintptr_t>& each : gate_.launches_) {
      while (each.load() != 0 && is_ordered_with(each)) os::pause();
    }
    return;
  }
  slot_ = &claim(gate_.launches_, key_);
  while (std::atomic<std::uintptr_t>* const write = write_in_the_way()) {
    leave();
    while (is_ordered_with(*write)) os::pause();
    slot_ = &claim(gate_.launches_, key_);
  }
}

std::atomic<std::uintptr_t>* gate::pass::write_in_the_way() const {
  if (gate_.write_count_ == 0) return nullptr;
  for (std::atomic<std::uintptr_t>& each : gate_.writes_) {
    if (is_ordered_with(each)) return &each;
  }
  return nullptr;
}

void gate::pass::leave() {
  cuconst_shortcuts::leave(*slot_, key_);
  if (side_ == side::write) --gate_.write_count_;
}

}  // namespace CUCONST_LIB
