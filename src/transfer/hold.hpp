// A hold has two halves. On the host it belongs to one thread, and others wait for it. On the GPU its end is
// an event on the held stream, which every later write waits for. So no thread ever waits for a kernel.
#pragma once

#include <memory>
#include <vector>

#include "transfer/engine.hpp"

namespace cuconst::transfer {

struct claim {
  std::shared_ptr<context> home;
  CUstream stream = nullptr;
  std::vector<registry::variable*> variables;
};

// Returns false if this thread may write on `stream` now. Otherwise waits, without the lock, for some hold to
// end and returns true. Throws a failure where waiting could never help.
bool wait_for_hold(engine& state, engine_lock& lock, const hold_state& hold, CUstream stream);

// Makes `stream` wait for the work of earlier holds.
void order_after_holds(const driver& cuda, const hold_state& hold, const stream_state& stream);

// Readies a variable to be held on `stream`, behind the writes that other streams already have.
void prepare_hold(context& home, replicas& copies, const stream_state& stream);

void begin_hold(hold_state& hold, CUstream stream);
void release(engine& state, const claim& held) noexcept;

}  // namespace cuconst::transfer
