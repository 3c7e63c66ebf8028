// Paths, temporary files, and replacing a file in one step.
#pragma once

#include <string>

namespace cuconst::tool {

// Equal for all the paths to one file, which need not exist.
std::string identity_of(const std::string& path);

}  // namespace cuconst::tool
