// Which files include a header, and how. The binary cannot tell: a .c file leaves no trace of a header whose
// variable it does not use, and may belong to another program that the edit must not break either. So the
// sources under the working folder are searched. Include paths are not known, so a file may be taken for an
// includer that is none, which only makes the edit more careful.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tool/source/tokens.hpp"

namespace cuconst::tool {

// As against a header.
bool is_compiled_file(const std::filesystem::path& file);

// What holds for at least one file that includes a header, directly or through others.
struct inclusion {
  bool by_c = false;
  bool by_cpp = false;
  std::string in_braces_at;               // `file:line`, if that is in a namespace, a type or a function
  std::set<std::filesystem::path> files;  // all of them
};

class include_index {
 public:
  // Reads every source file under the folder.
  explicit include_index(const std::filesystem::path& folder);

  // `header` has no symbolic link in it.
  inclusion inclusion_of(const std::filesystem::path& header) const;

  // The real path of the file that the token includes. It is empty for any other token, and unless one file
  // fits.
  std::filesystem::path file_included_by(const token& directive, const std::filesystem::path& includer) const;

  // The source files that were read.
  const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  std::vector<std::filesystem::path> files_;
  std::multimap<std::string, std::filesystem::path> by_name_;     // the same, by their base names
  std::multimap<std::string, std::filesystem::path> includers_;   // by the base name that they may include
  std::multimap<std::filesystem::path, std::string> link_names_;  // by the file that they lead to
};

}  // namespace cuconst::tool
