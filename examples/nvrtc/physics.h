// The program and the kernels that it compiles at run time both include this.
#pragma once
#include <cuconst/declare.hpp>

CUCONST(float, gravity, 9.5F);
