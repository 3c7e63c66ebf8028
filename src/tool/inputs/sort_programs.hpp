// A folder or a wheel is seldom one program. Copies from two programs would look like a split variable, and
// so would an object beside the executable that was linked from it. So the files are first sorted into
// programs:
//
//   an executable        is one, with the libraries that it needs and those whose file names it holds
//   the libraries        of one wheel or one Python package are one, because they meet in one process
//   any other library    is one by itself, unless the user named an executable, whose plug-in it then is
//
// The linker copies device code unchanged, so a hash of each fat binary tells which objects and archives went
// into one of those. Of the rest:
//
//   an archive that no program took anything from   is a program
//   loose objects, if there is nothing else         are a program, unless several define `main`
//   anything else                                   is of an unknown program, and a note names it
#pragma once

#include <string>
#include <vector>

#include "tool/inputs/packages.hpp"
#include "tool/util/gap.hpp"

namespace cuconst::tool {

// A program before its files are opened.
struct found_program {
  std::string name;
  std::vector<file_location> files;  // without the libraries that they need
};

struct sorted_programs {
  std::vector<found_program> programs;
  std::vector<std::string> unjudged;
  std::vector<gap> gaps;
};

// `named` are the files on the command line beside the folders, and make the first program.
sorted_programs programs_in_folders(const collection& found, const std::vector<file_location>& named);
sorted_programs programs_in_wheel(const collection& found, const std::string& wheel);

}  // namespace cuconst::tool
