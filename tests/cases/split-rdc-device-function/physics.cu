#include "friction.cuh"

__device__ int slowed(int speed) { return speed - friction; }
