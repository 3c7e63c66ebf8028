// From what the user typed after --share to the variables that are meant.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tool/facts/facts.hpp"

namespace cuconst::tool::fix {

// Each of `lists` has names or patterns, with commas. A name may leave out its namespaces if only one
// variable then fits. Throws if one fits nothing, since a misspelt name must not pass for a variable that
// needed nothing.
std::set<std::string> variables_named(const std::vector<std::string>& lists,
                                      const std::vector<variable>& variables);

}  // namespace cuconst::tool::fix
