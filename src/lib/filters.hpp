// Most calls that pass through a wrapper concern no shared variable, and must cost next to nothing. These
// rule them out with no lock and no call: hashed flags that are never cleared. False is certain, and true is
// likely. The wrappers of other images read them through the table, so a change here is a change of that
// table.
#pragma once

#include <atomic>

#include "failure.hpp"

struct CUCONST_DETAIL_HIDDEN cuconst_filters {
  void add_placeholder(std::uintptr_t address) { placeholders[slot(address)] = true; }
  bool may_be_placeholder(std::uintptr_t address) const {
    return placeholders[slot(address)].load(std::memory_order_relaxed);
  }

  void add_site(std::uintptr_t first, std::size_t size) {
    for (auto page = first >> page_bits; page <= (first + size - 1) >> page_bits; ++page)
      pages_of_sites[slot(page)] = true;
  }
  bool may_be_in_site(std::uintptr_t address) const {
    return pages_of_sites[slot(address >> page_bits)].load(std::memory_order_relaxed);
  }

  static constexpr int page_bits = 12;
  static constexpr int bits = 16;
  static std::size_t slot(std::uint64_t key) { return key * 0x9E3779B97F4A7C15U >> (64 - bits); }
  std::atomic<bool> placeholders[1 << bits];
  std::atomic<bool> pages_of_sites[1 << bits];
};

namespace CUCONST_LIB {

// Those of this image's engine.
inline cuconst_filters own_filters;

}  // namespace CUCONST_LIB
