// Picks the cheapest way to get bytes from the host into the copies.
#pragma once

#include <cstddef>

namespace cuconst::transfer {

enum class strategy {
  single,   // one copy call
  loop,     // one copy call for each transfer
  words,    // stream memory operations, which carry the value in the command
  batch,    // one batched copy
  mixed,    // words for some copies and a batch for the rest; one busies the GPU and the other the host
  chain,    // one upload, then copies on the device
  scatter,  // our kernel; only on request
};

const char* name_of(strategy chosen);

// The largest value that is staged. Larger ones cross the bus once.
inline constexpr std::size_t largest_staged = std::size_t{512} << 10;

struct workload {
  std::size_t transfers = 0;  // contiguous ranges to write, over all copies
  std::size_t bytes = 0;      // of the value, counted once
  std::size_t traffic = 0;    // over all copies
  std::size_t words = 0;      // stream memory operations that would do it; 0 if they cannot
  bool can_batch = false;
  bool legacy_stream = false;
  bool capturing = false;
  bool copies_only = false;  // the source is on the device, or the stream is of another context
};

strategy choose(const workload& work);

}  // namespace cuconst::transfer
