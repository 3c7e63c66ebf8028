// Copies come and go as programs start and plug-ins are loaded and unloaded. A copy that arrives after a
// write is given the value at once, before its first kernel can run. Leaving makes no CUDA call.
#pragma once

#include <vector>

#include "transfer/engine.hpp"

namespace cuconst::transfer {

registry::copy& announce(engine& state, registry::description described);
void activate(engine& state, registry::copy& copy);
void deactivate(engine& state, registry::copy& copy);
void retire(engine& state, registry::copy& copy);

// `inside` is any address in the executable or shared library.
void start_image(engine& state, const void* inside);
void stop_image(engine& state, const void* inside);
void close_image(engine& state, const void* inside);

// Does ahead of time all that a first write would. Throws cuconst::error.
void preload(engine& state, detail::route path);

}  // namespace cuconst::transfer
