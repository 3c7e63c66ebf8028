// Where the new lines go.
//
// The macro goes after the declaration's semicolon, which keeps it in the same namespace and the same branch
// of any #if. The #include goes before the file's first code, where no namespace can be open, not even by a
// macro.
//
// Where a compiler with no GPU code might choke on them, both go under a guard that only those of CUDA and
// HIP pass. Such a compiler then sees the file as it was, and loses nothing, since it makes no copy of the
// variable.
#pragma once

#include <string>
#include <vector>

#include "tool/fix/change.hpp"
#include "tool/fix/declarations.hpp"
#include "tool/source/includers.hpp"

namespace cuconst::tool::fix {

// For a file that has some code.
change pragma_once_for(const outlined_file& file);

// In the order of their offsets. There must be a line.
std::vector<change> insertions_for(const outlined_file& file, std::vector<share_line> lines,
                                   const inclusion& included);

}  // namespace cuconst::tool::fix
