#pragma once
static __device__ int scratch[8];

__noinline__ inline __device__ int &element(int *array, int at) { return array[at]; }
