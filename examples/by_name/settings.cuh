// One write reaches every module. It comes from a .cpp file that knows only the variable's name.
#pragma once
#include <cuconst/declare.hpp>

namespace sim {
CUCONST(double[3], wind);
}
