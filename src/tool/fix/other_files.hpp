// A header's variable that becomes static (linkage.hpp) changes what other files compile. These functions
// look in those files for what would then fail. Each gives the reason, or an empty text if it finds none.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tool/source/declarators.hpp"
#include "tool/source/locator.hpp"

namespace cuconst::tool::fix {

// Where the files under the working folder declare some names at namespace scope.
class other_declarations {
 public:
  other_declarations(source_locator& sources, const std::set<std::string>& names);

  // Another declaration would clash with the static one, or be left with no definition. `owner` is the file
  // whose definition goes, or empty.
  std::string obstacle_to(const declarator& declared, const std::filesystem::path& header,
                          const std::filesystem::path& owner) const;

 private:
  struct sighting {
    std::filesystem::path file;
    int line;
    std::vector<std::string> namespaces;
    bool is_extern;
    bool is_static;
  };

  source_locator& sources_;
  std::map<std::string, std::vector<sighting>> by_name_;
};

// A file that loses definitions, and includes their headers in their place.
struct owner_edit {
  std::filesystem::path file;
  const indexed_file* source = nullptr;
  std::set<std::string> removed;
  std::multimap<std::size_t, std::filesystem::path> includes;  // the headers, by their offsets
};

// By header. All those in `guarded` will have an include guard.
std::map<std::filesystem::path, std::string> obstacles_to_includes(
    const owner_edit& owner, const std::set<std::filesystem::path>& guarded, source_locator& sources);

// A header that has conditions and no guard, and that some file includes twice, may mean something else the
// second time.
std::string obstacle_to_guard(const std::filesystem::path& header, const tokenized_file& text,
                              source_locator& sources);

}  // namespace cuconst::tool::fix
