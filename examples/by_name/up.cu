#include "settings.cuh"

__global__ void up_kernel(double* speed) { *speed = sim::wind[2]; }

void read_up(double* speed) { up_kernel<<<1, 1>>>(speed); }
