// Which copies of one name the library will join. names/identity.hpp has its rule.
#pragma once

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

// The group and the doubt of each copy, in order.
std::vector<sharing> join_copies(const std::string& name, const std::vector<registered_copy>& copies);

}  // namespace cuconst::tool
