#pragma once
__device__ int lookup[20000];
