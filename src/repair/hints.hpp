// Most wrapped calls concern no shared variable, and must cost next to nothing. These are hashed bits that
// are set and never cleared, so that a wrapper can rule its arguments out without a lock.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuconst::repair::hints {

void note_variable(const void* shadow);
void note_shared(const void* shadow);
void note_copy(std::uintptr_t address, std::size_t size);

}  // namespace cuconst::repair::hints
