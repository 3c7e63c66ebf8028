// Where the new lines go. An edit only ever inserts, so every byte of the file stays.
//
// The macro goes after the declaration's semicolon, which keeps it in the same namespace and the same branch
// of any #if. The #include goes before the file's first code, where no namespace can be open, not even by a
// macro.
//
// Where a compiler with no CUDA might choke on them, both go under `#ifdef __CUDACC__`. Such a compiler then
// sees the file as it was, and loses nothing, since it makes no copy of the variable.
#pragma once

#include <string>
#include <vector>

#include "tool/fix/declarations.hpp"
#include "tool/source/includers.hpp"

namespace cuconst::tool::fix {

struct insertion {
  std::size_t offset = 0;
  std::string text;
};

// In the order of their offsets. There must be a line.
std::vector<insertion> insertions_for(const outlined_file& file, std::vector<share_line> lines,
                                      const inclusion& included);

std::string with_insertions(std::string_view text, const std::vector<insertion>& insertions);

}  // namespace cuconst::tool::fix
