// Finds the files that a file stands for or needs: the shared libraries of a linked file, and the inputs of a
// linker script. It follows the dynamic loader's order without running it, since `ldd` can execute the file
// that it is asked about.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tool/util/bytes.hpp"

namespace cuconst::tool {

class elf_file;

struct library_needs {
  std::string soname;
  std::string origin;  // the file's own folder, which $ORIGIN stands for
  std::vector<std::string> needed;
  std::vector<std::string> rpath;    // folders, with $ORIGIN filled in; these also serve the needed libraries
  std::vector<std::string> runpath;  // these do not
};

// `path` is where `elf` was read from.
library_needs read_library_needs(const elf_file& elf, const std::string& path);

// Where the library `name` may be, in order, when `file` needs it. `inherited` is the rpath of the files that
// led to that one, and `program` is the first of them.
std::vector<std::string> library_candidates(const std::string& name, const library_needs& file,
                                            const std::vector<std::string>& inherited,
                                            const library_needs& program);

// The paths that the loader's cache, the content of /etc/ld.so.cache, has for a library.
std::vector<std::string> paths_in_loader_cache(bytes cache, std::string_view name);

// A file named libx.so or libx.a can be a short text that tells the linker which files to take instead:
//
//   /* GNU ld script */
//   GROUP ( libx.so.1 AS_NEEDED ( -lhelper ) )

struct linker_script {
  std::vector<std::string> inputs;   // paths, and libraries in the form -lNAME
  std::vector<std::string> folders;  // in which to look for them
};

// It has no inputs if `text` is no such script.
linker_script read_linker_script(std::string_view text);

// The paths of the inputs of the script at `path`. One that is not found stays as it was written.
std::vector<std::string> find_inputs(const linker_script& script, const std::string& path);

}  // namespace cuconst::tool
