// Writes the last values again after a device reset.
#pragma once

#include "transfer/engine.hpp"

namespace cuconst::transfer {

// Throws cuconst::error.
void restore(engine& state, detail::route path);

}  // namespace cuconst::transfer
