#pragma once
__device__ int squares[4];
