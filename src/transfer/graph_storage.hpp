// A captured copy reads its source again at each replay, and writes to the modules that existed at capture.
// So a captured write gives the graph the bytes, and a pin on each plug-in that it writes to. CUDA tells us
// when the last graph or executable graph that has them is gone.
#pragma once

#include <cstddef>
#include <vector>

#include "registry/image.hpp"
#include "transfer/driver.hpp"

namespace cuconst::transfer {

// Returns `size` bytes that live as long as the graph, and takes over the pins. Throws a failure.
std::byte* store_with_graph(const driver& cuda, CUgraph graph, std::size_t size,
                            std::vector<registry::image_pin>& pins);

// Unloading a plug-in calls CUDA, which CUDA's callback may not do, so its pins wait for this call. Hold no
// lock.
void drop_pins_of_dead_graphs();

}  // namespace cuconst::transfer
