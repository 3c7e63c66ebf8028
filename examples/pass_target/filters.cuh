// The destination constant is a function's argument, and a getter's result.
#pragma once
#include <cuconst/declare.hpp>

CUCONST(float[4], low_pass);
CUCONST(float[4], high_pass);

// Stores the sum of each filter's taps.
void sum_taps(float* sums);
