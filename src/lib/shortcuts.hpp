// Most calls that pass through a wrapper need nothing from the engine, and must cost next to nothing. Even a
// call to it would add several percent to a launch. So this is the part of the engine's state that the
// wrappers read themselves, with no lock. They reach it through the table, so a change here is a change of
// that table.
#pragma once

#include <atomic>

#include "failure.hpp"

struct CUCONST_DETAIL_HIDDEN cuconst_shortcuts {
  using word = std::uintptr_t;
  static constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15U;

  // ---- Addresses: hashed flags that are never cleared. False is certain, and true is likely.

  void add_placeholder(word address) { placeholders[flag(address)] = true; }
  bool may_be_placeholder(word address) const {
    return placeholders[flag(address)].load(std::memory_order_relaxed);
  }

  void add_site(word first, std::size_t size) {
    for (word page = first >> page_bits; page <= (first + size - 1) >> page_bits; ++page)
      pages_of_sites[flag(page)] = true;
  }
  bool may_be_in_site(word address) const {
    return pages_of_sites[flag(address >> page_bits)].load(std::memory_order_relaxed);
  }

  // ---- Launches that are ready: a hash of all that the answer depends on. engine/launch.cpp explains them.

  static std::uint64_t hash_of(std::uint64_t epoch, const void* context, const void* caller,
                               const void* kernel) {
    return epoch * mixer + reinterpret_cast<word>(context) * 0xC2B2AE3D27D4EB4FU +
           reinterpret_cast<word>(caller) * 0x165667B19E3779F9U +
           reinterpret_cast<word>(kernel) * 0xD6E8FEB86659FD93U;
  }
  std::atomic<std::uint64_t>& ready_entry(std::uint64_t hash) { return ready_launches[hash >> 54]; }

  // ---- The slots of the gate. engine/gate.hpp explains them.

  // A stream's handle or, for a default stream, its context's with that stream's number in the low bits.
  static word key_of(const void* context, const void* stream) {
    const auto handle = reinterpret_cast<word>(stream);
    return handle <= 2 ? reinterpret_cast<word>(context) | handle : handle;
  }
  static std::size_t first_slot(word key) { return key * mixer >> 58; }
  // While another thread has marked the slot, this waits.
  static void leave(std::atomic<word>& slot, word key) {
    for (word own = key; !slot.compare_exchange_strong(own, 0); own = key) continue;
  }

  static constexpr int page_bits = 12;
  static std::size_t flag(std::uint64_t key) { return key * mixer >> 48; }

  std::atomic<std::uint64_t> epoch;          // 0 until there is a copy; changes when any may need finding
  std::atomic<int (*)(void**)> ask_context;  // gives the current one; null where that is not known or slow
  std::atomic<int> write_count;              // in the gate
  std::atomic<word> launch_slots[64];
  std::atomic<std::uint64_t> ready_launches[1 << 10];
  std::atomic<bool> placeholders[1 << 16];
  std::atomic<bool> pages_of_sites[1 << 16];
};

namespace CUCONST_LIB {

// Those of this image's engine.
inline cuconst_shortcuts own_shortcuts;

}  // namespace CUCONST_LIB
