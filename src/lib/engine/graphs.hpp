// Executable graphs that write shared variables. graphs.cpp explains what the library does for them.
#pragma once

#include "order.hpp"

namespace CUCONST_LIB {

// Returns the status of `launch`.
int launch_runnable(engine& engine, runnable_handle handle, const cuconst_route& path, callback<int> launch);

}  // namespace CUCONST_LIB
