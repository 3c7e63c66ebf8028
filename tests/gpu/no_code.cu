// Built for sm_75 alone, with no PTX, so other cards have no code for it.
#include "gpu/variables.cuh"

CUCONST(int, only_without_code);

__global__ void never_runs(int* out) { *out = scalar + only_without_code; }
