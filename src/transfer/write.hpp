// A write from start to end: check it, find the copies, wait for holds, queue the transfers, and wait if
// asked.
#pragma once

#include <cstddef>
#include <memory>

#include "transfer/engine.hpp"
#include "transfer/hold.hpp"

namespace cuconst::transfer {

struct write_request {
  const detail::piece* pieces;
  std::size_t count;
  detail::route path;
  source_kind kind = source_kind::value;  // any other kind comes in one piece
  bool like_cuda = false;                 // write the current device's copies, whatever the stream's device
  bool hold = false;
  bool remember = true;  // as the last value; a `value` needs that
};

// Returns the claim if a hold was asked for. Throws cuconst::error.
std::unique_ptr<claim> write(engine& state, const write_request& request);

// The same in one context, with a request that has been checked.
std::unique_ptr<claim> write_in(engine& state, CUcontext handle, const write_request& request);

// The context must be current. Lets go of the lock if there is anything to load.
void load_scatter(engine_lock& lock, context& home);

}  // namespace cuconst::transfer
