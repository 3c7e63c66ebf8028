// One of the two files that have a copy of every variable.
#define SIDE(name) left_##name
#include "side.cuh"
