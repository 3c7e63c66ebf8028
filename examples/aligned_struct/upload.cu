#include <cuconst/cuconst.hpp>

#include "params.cuh"

void upload(const Params& value) { cuconst::set(params, value); }
