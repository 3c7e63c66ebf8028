// Calls for the start of a program and for a device reset.
#pragma once

#include <cuconst/detail/calls.hpp>
#include <cuconst/where.hpp>

namespace CUCONST_DETAIL_NAMESPACE {

// Finds the copies of every shared variable, which the first launch or write would otherwise do, waiting for
// running kernels. It loads none of the program's kernels. Takes nothing, a stream (for its device) or
// all_devices. Throws cuconst::error.
inline void preload(where on = {}) { detail::preload(detail::access::inner(on)); }

// Writes the last values again: on the current device, and on every other one that was
// reset. Waits for the calling file's default stream. Throws cuconst::error.
template <bool PerThread = CUCONST_DETAIL_PER_THREAD>
void restore() {
  detail::restore(detail::route_of<PerThread>(nullptr, CUCONST_WAIT));
}

}  // namespace CUCONST_DETAIL_NAMESPACE
