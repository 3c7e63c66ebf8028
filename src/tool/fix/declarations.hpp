// Finds a variable's declaration in a file's text, and decides whether the macro can stand after it. Debug
// information gives the line of the variable's name, but no column: the host compiler sees only nvcc's
// rewriting of the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/source/declarators.hpp"

namespace cuconst::tool::fix {

// One line to add.
struct share_line {
  declarator declared;
  std::string argument;    // of the macro: `taps`, `sim::taps` or `taps<float, 4>`
  bool is_static = false;  // in every build, and so by the word itself and not through a macro
  bool is_extern = false;  // in a file that does not define it, which can take the macro only under -rdc
};

struct found_declarations {
  // For the declaration that was built, and for those that take its place in other builds.
  std::vector<share_line> lines;
  // The lines of further such declarations, of which too little is known to share them.
  std::vector<int> unsure_lines;
};

// In all of these, `variable` is a name as `check` prints it, and `line` is where it was declared when the
// program was built.

// The name without namespaces or template arguments.
std::string bare_name(const std::string& variable);

// Wherever the file declares it, in any build.
std::vector<declarator> declarators_of(const indexed_file& file, const std::string& variable);

// These two throw `cannot_edit`.
declarator declarator_at(const indexed_file& file, const std::string& variable, int line);
found_declarations find_declarations(const indexed_file& file, const std::string& variable, int line);

// The line of a CUCONST_SHARE that the file already has for the variable, even if lines have moved.
std::optional<int> line_of_sharing(const indexed_file& file, const std::string& variable, int line);

}  // namespace cuconst::tool::fix
