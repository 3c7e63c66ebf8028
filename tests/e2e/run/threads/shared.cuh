// The shared variables, which reader.cu reads.
#pragma once

#include <cuconst/declare.hpp>

CUCONST(int, clean_held);
CUCONST(int, race_shared);
CUCONST(int, module_not_attached);
CUCONST(int, clean_attached);

void launch_held(int* out, cudaStream_t stream);
void launch_shared(int* out, cudaStream_t stream);
