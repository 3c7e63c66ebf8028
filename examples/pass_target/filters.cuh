// The destination constant is a function's argument, and a getter's result. main.cu never sees this header.
#pragma once
#include <cuconst/declare.hpp>

__constant__ float low_pass[4];
CUCONST_SHARE(low_pass);
__constant__ float high_pass[4];
CUCONST_SHARE(high_pass);
