#include "settings.cuh"

__global__ void east_kernel(double* speed) { *speed = sim::wind[0]; }

void read_east(double* speed) { east_kernel<<<1, 1>>>(speed); }
