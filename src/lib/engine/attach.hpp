// What finding a copy needs of attach.cpp.
#pragma once

#include "sites.hpp"

namespace CUCONST_LIB {

// In that context, which is current. Hold no lock or turn.
located locate_attached(gpu_context& device, const copy& about, site& result);

// A module need not have the header's initial value, so its fresh copies at the `added` sites are given that.
// Needs the turn.
void give_initial_value(engine& engine, variable_state& here, const vector<const question*>& fresh,
                        const vector<address>& added);

}  // namespace CUCONST_LIB
