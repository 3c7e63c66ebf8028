#pragma once
__constant__ int palette[3];

__noinline__ inline __device__ int colour(int index) { return palette[index]; }
__noinline__ inline __device__ int brighter(int index) { return colour(index) + 1; }
