// Which copies of one name the library will join. names/grouping.hpp has its rule.
#pragma once

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

// What the macros make of each copy, in order. A copy that the repair shares joins a macro's of its size.
std::vector<sharing> join_copies(const std::string& name, const std::vector<registered_copy>& copies,
                                 bool is_named_to_repair);

}  // namespace cuconst::tool
