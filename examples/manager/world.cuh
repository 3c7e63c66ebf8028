// A manager file sets a header constant that two kernel files read.
#pragma once
#include <cuconst/cuconst.hpp>

CUCONST(float, gravity);

void fall(float* speed);
void glide(float* speed);
