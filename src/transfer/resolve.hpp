// Finds where a variable's copies are in a context. A copy that turns up after a write is given the value
// before it is admitted, so the admitted ones always agree.
#pragma once

#include "transfer/engine.hpp"

namespace cuconst::transfer {

// Brings home.of(variable).sites up to date, and says whether that needed work, for which the lock may have
// been let go. The context must be current. With `thorough`, copies whose modules were not usable are tried
// again. Throws a failure.
bool resolve(engine& state, engine_lock& lock, context& home, registry::variable& variable, bool thorough);

// The same until nothing is left to do. Also throws if no copy has code for the card.
replicas& resolved(engine& state, engine_lock& lock, context& home, registry::variable& variable);

void require_code(const context& home, const replicas& copies);

}  // namespace cuconst::transfer
