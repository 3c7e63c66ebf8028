// Bytes of a variable: one stretch of them, and any set.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>

#include "../containers.hpp"

namespace CUCONST_LIB {

struct range {
  std::size_t first = 0;
  std::size_t end = SIZE_MAX;

  std::size_t size() const { return end - first; }
  bool overlaps(const range& other) const { return first < other.end && other.first < end; }
  bool covers(const range& other) const { return first <= other.first && other.end <= end; }
  range joined_with(const range& other) const {
    return {std::min(first, other.first), std::max(end, other.end)};
  }
};

constexpr range all_bytes;

class range_set {
 public:
  bool empty() const { return ends_.empty(); }

  bool covers(const range& bytes) const {
    const auto after = ends_.upper_bound(bytes.first);
    return after != ends_.begin() && std::prev(after)->second >= bytes.end;
  }

  bool overlaps(const range& bytes) const {
    const auto found = first_beyond(bytes.first);
    return found != ends_.end() && found->first < bytes.end;
  }

  // Calls visit(range) for each stretch of the set that lies in `bytes`.
  template <class Visit>
  void within(const range& bytes, Visit visit) const {
    for (auto each = first_beyond(bytes.first); each != ends_.end() && each->first < bytes.end; ++each)
      visit(range{std::max(each->first, bytes.first), std::min(each->second, bytes.end)});
  }

  void add(range bytes) {
    if (bytes.size() == 0 || covers(bytes)) return;
    auto next = ends_.upper_bound(bytes.first);
    if (next != ends_.begin() && std::prev(next)->second >= bytes.first) --next;
    for (; next != ends_.end() && next->first <= bytes.end; next = ends_.erase(next))
      bytes = bytes.joined_with({next->first, next->second});
    ends_[bytes.first] = bytes.end;
  }

  void remove(const range& bytes) {
    while (overlaps(bytes)) {
      const auto found = first_beyond(bytes.first);
      const range old{found->first, found->second};
      ends_.erase(found);
      if (old.first < bytes.first) ends_[old.first] = bytes.first;
      if (bytes.end < old.end) ends_[bytes.end] = old.end;
    }
  }

 private:
  word_map::const_iterator first_beyond(std::size_t offset) const {
    const auto after = ends_.upper_bound(offset);
    return after != ends_.begin() && std::prev(after)->second > offset ? std::prev(after) : after;
  }

  word_map ends_;  // by their starts; they do not touch
};

}  // namespace CUCONST_LIB
