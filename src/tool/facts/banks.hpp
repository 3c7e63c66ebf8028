// How much of its 64 KB of constant memory each module takes. Under -rdc the modules share one bank.
#pragma once

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

// For the suspects alone, that is only a shared bank that is nearly full.
std::vector<bank> banks_of(binary& owner, extent wanted);

}  // namespace cuconst::tool
