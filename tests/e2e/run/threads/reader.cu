#include "shared.cuh"

static __global__ void read_held(int* out) { *out = clean_held; }
static __global__ void read_shared(int* out) { *out = race_shared; }

void launch_held(int* out, cudaStream_t stream) { read_held<<<1, 1, 0, stream>>>(out); }
void launch_shared(int* out, cudaStream_t stream) { read_shared<<<1, 1, 0, stream>>>(out); }
