// A manager file sets a header constant that two kernel files read.
#pragma once
#include <cuconst/declare.hpp>

static __constant__ float gravity;
CUCONST_SHARE(gravity);

void fall(float* speed);
void glide(float* speed);
