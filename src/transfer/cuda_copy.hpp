// Copies with the arguments and the rules of cudaMemcpyToSymbol and cudaMemcpyFromSymbol.
#pragma once

#include <cstddef>

#include "transfer/engine.hpp"

namespace cuconst::transfer {

// What a graph replays when a copy from pageable memory is captured.
enum class replay { value_at_capture, source_again };

// These throw cuconst::error with CUDA's code.
void copy_to(engine& state, const detail::extent& target, const void* source, std::size_t count,
             std::size_t offset, cudaMemcpyKind kind, detail::route path, replay captured);
void copy_from(engine& state, void* destination, const detail::extent& source, std::size_t count,
               std::size_t offset, cudaMemcpyKind kind, detail::route path);

}  // namespace cuconst::transfer
