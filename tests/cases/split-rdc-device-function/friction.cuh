#pragma once
static __constant__ int friction;

__device__ int slowed(int speed);
