#include "transfer/strategy.hpp"

#include <algorithm>
#include <limits>

namespace cuconst::transfer {

const char* name_of(strategy chosen) {
  constexpr const char* names[] = {"single", "loop", "words", "batch", "mixed", "chain", "scatter"};
  return names[static_cast<int>(chosen)];
}

strategy choose(const workload& work) {
  const strategy plain = work.transfers == 1 ? strategy::single : strategy::loop;
  if (work.copies_only) return plain;
  if (work.traffic > work.bytes && work.bytes > largest_staged) return strategy::chain;
  // Copy nodes are the only kind that every graph may hold.
  if (work.capturing) return plain;

  // Microseconds for the write and one launch, fitted to an H200. Only their order matters.
  constexpr double never = std::numeric_limits<double>::infinity();
  const auto transfers = static_cast<double>(work.transfers);
  const double kilobytes = static_cast<double>(work.bytes) / 1024;
  const double all_kilobytes = static_cast<double>(work.traffic) / 1024;
  const double by_loop = 5.5 + 2.8 * transfers + 0.15 * all_kilobytes;
  const double by_words = work.words == 0 ? never : 3.2 + 0.72 * static_cast<double>(work.words);
  const double bridge = work.legacy_stream ? 6 + 0.1 * kilobytes : 0;
  const double by_batch =
      work.can_batch ? 8 + 0.8 * transfers + std::min(0.45 * kilobytes, 8 + 0.1 * kilobytes) + bridge : never;
  const double by_mixed =
      work.can_batch && work.words == work.transfers ? 7.5 + 0.35 * transfers + bridge : never;

  if (by_words <= std::min({by_loop, by_batch, by_mixed})) return strategy::words;
  if (by_mixed < by_batch) return strategy::mixed;
  return by_batch < by_loop ? strategy::batch : plain;
}

}  // namespace cuconst::transfer
