// One of the two files that have a copy of every variable.
#define SIDE(name) right_##name
#include "side.cuh"
