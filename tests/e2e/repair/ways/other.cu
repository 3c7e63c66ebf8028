#include "variables.cuh"

static __constant__ int uneven[3];

FILE_FUNCTIONS(other)

extern "C" const void* other_uneven() { return uneven; }
