// Which copy one of CUDA's reads must read. Kernels in each file change their own copy of a __device__
// variable. To tell which one they did, each is compared with what it would hold had they not.
#pragma once

#include "order.hpp"

namespace CUCONST_LIB {

// Needs the turn.
inline bool copies_may_differ(const variable_state& here) {
  // An attached module may go, so a graph cannot simply read even the only copy there.
  const bool may_go = here.copy_count() == 1 && here.copies.front().module != nullptr;
  return here.kernels_may_write && (here.copy_count() > 1 || may_go);
}

// These take the turn, and return where the variable starts in the memory to read. `own` is the site that the
// program named.

// Waits for the stream. Throws a failure if kernels have changed several copies.
address changed_site(engine& engine, const target& wanted, address own, const lane& stream);

// For a read that may not wait. It queues the choice itself, which leaves the bytes in the variable's *view*.
address queue_choice(engine& engine, const target& wanted, address own, const lane& stream,
                     const cuconst_image* caller);

// Throws a failure if such a choice has found several changed copies since this was last called.
void check_queued_choices(variable_state& here);

// Waits for all that a copy on this stream would wait for. `site` is any that stays loaded.
void wait_as_a_copy_would(gpu& driver, const lane& stream, address site);

}  // namespace CUCONST_LIB
