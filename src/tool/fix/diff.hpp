// An edit as a unified diff, for `git apply` and `patch -p1`.
#pragma once

#include <string>
#include <vector>

#include "tool/fix/change.hpp"

namespace cuconst::tool::fix {

// `path` is relative to the working folder. The lines hold the file's own bytes.
std::string unified_diff(const std::string& path, std::string_view text, const std::vector<change>& changes);

// The same diff for the eye, with no byte that a terminal would obey.
std::string for_terminal(std::string_view diff);

}  // namespace cuconst::tool::fix
