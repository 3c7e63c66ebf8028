// What `cuconst fix` tells the user: what it shares, what it leaves and why, and what to add to the build.
#pragma once

#include <string>
#include <vector>

#include "tool/fix/plan.hpp"

namespace cuconst::tool::fix {

// Where the library is, for the user's build.
struct library_paths {
  std::string include_folder;
  std::string source_folder;   // which has cuconst.cpp and link.flags
  std::string package_folder;  // for find_package; empty if cuconst is not installed
};

std::string summary_of(const plan& planned, bool is_applied, const std::vector<std::string>& unjudged,
                       const library_paths& library);

}  // namespace cuconst::tool::fix
