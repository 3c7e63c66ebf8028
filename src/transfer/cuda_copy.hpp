// Copies with the arguments and the rules of cudaMemcpyToSymbol and cudaMemcpyFromSymbol.
#pragma once

#include <cstddef>

#include "transfer/engine.hpp"

namespace cuconst::transfer {

// The library keeps what the host wrote, for restore and for graphs. The repair keeps nothing, like CUDA.
enum class caller { library, repair };

// These throw cuconst::error with CUDA's code.
void copy_to(engine& state, const detail::extent& target, const void* source, std::size_t count,
             std::size_t offset, cudaMemcpyKind kind, detail::route path, caller from);
void copy_from(engine& state, void* destination, const detail::extent& source, std::size_t count,
               std::size_t offset, cudaMemcpyKind kind, detail::route path);

}  // namespace cuconst::transfer
