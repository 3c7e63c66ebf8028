// From a path in debug information to the file that the build used. After -ffile-prefix-map the path is
// relative, to a folder that nothing records, and several files may end with it. Of those, the build used the
// one that the program's sources include.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "tool/source/includers.hpp"

namespace cuconst::tool {

class source_locator {
 public:
  // `folder` is a real path. Its files are read only when they are first needed.
  explicit source_locator(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The real path of a file that may be edited. `sources` are the base names of the files that were compiled
  // with it into `binary`. Throws `cannot_edit`.
  std::filesystem::path editable_source(const std::string& recorded, const std::string& binary,
                                        const std::set<std::string>& sources);

  const include_index& index();
  const inclusion& inclusion_of(const std::filesystem::path& header);

 private:
  // Each file that a relative path may mean, with the folder in which the path would start.
  using candidates = std::map<std::filesystem::path, std::filesystem::path>;

  candidates files_ending_in(const std::string& tail, const std::filesystem::path& binary_folder);
  std::vector<std::filesystem::path> best_of(const candidates& found,
                                             const std::filesystem::path& binary_folder,
                                             const std::set<std::string>& sources);
  std::vector<std::filesystem::path> search(const std::string& recorded, const std::string& binary,
                                            const std::set<std::string>& sources);

  std::filesystem::path folder_;
  std::optional<include_index> index_;
  std::map<std::filesystem::path, inclusion> inclusions_;
  std::map<std::tuple<std::string, std::string, std::set<std::string>>, std::vector<std::filesystem::path>>
      searches_;
};

}  // namespace cuconst::tool
