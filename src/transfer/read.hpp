// Reads a variable back from the device, and checks that its copies agree.
#pragma once

#include <cstddef>
#include <vector>

#include "transfer/engine.hpp"

namespace cuconst::transfer {

// Throws cuconst::error, and then leaves `data` alone.
void read(engine& state, const detail::extent& source, std::size_t offset, void* data, std::size_t size,
          detail::route path);

// Waits for the stream. Throws a failure.
std::vector<std::byte> fetch(const driver& cuda, CUdeviceptr address, std::size_t size, CUstream stream);

// The file that has the copy at an address.
std::string unit_at(const registry::variable& variable, const replicas& copies, CUdeviceptr address);

}  // namespace cuconst::transfer
