// A wrong guess would edit another program's header, so where the evidence leaves two files, neither is
// taken.
#include "tool/source/locator.hpp"

#include "tool/source/source_file.hpp"
#include "tool/util/lists.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

namespace fs = std::filesystem;

bool lies_under(const fs::path& path, const fs::path& folder) {
  const fs::path from_there = path.lexically_relative(folder);
  return !from_there.empty() && *from_there.begin() != "..";
}

}  // namespace

const include_index& source_locator::index() {
  if (!index_) index_.emplace(folder_);
  return *index_;
}

const inclusion& source_locator::inclusion_of(const fs::path& header) {
  const auto known = inclusions_.find(header);
  return known != inclusions_.end() ? known->second : inclusions_[header] = index().inclusion_of(header);
}

source_locator::candidates source_locator::files_ending_in(const std::string& tail,
                                                           const fs::path& binary_folder) {
  candidates found;
  const auto try_in = [&](const fs::path& start) {
    std::error_code missing;
    // With `../` the sources are no longer under the start, as they are not under a build folder.
    if (fs::is_regular_file(start / tail, missing))
      found.emplace(fs::canonical(start / tail, missing), starts_with(tail, "../") ? folder_ : start);
  };
  try_in(folder_);
  try_in(binary_folder);
  for (const fs::path& each : index().files()) {
    const std::string& path = each.native();
    if (ends_with(path, "/" + tail)) try_in(path.substr(0, path.size() - tail.size() - 1));
  }
  return found;
}

// Those that most of the sources include. Of equals, the one in whose folder the binary lies, unless that
// folder holds the others too.
std::vector<fs::path> source_locator::best_of(const candidates& found, const fs::path& binary_folder,
                                              const std::set<std::string>& sources) {
  std::map<std::size_t, std::vector<fs::path>> by_matches;
  for (const auto& [file, start] : found) {
    std::set<std::string> matches;
    std::set<fs::path> users = inclusion_of(file).files;
    users.insert(file);
    for (const fs::path& user : users) {
      const bool is_near = found.size() == 1 || lies_under(user, start);
      if (is_near && sources.count(user.filename()) != 0) matches.insert(user.filename());
    }
    if (!matches.empty()) by_matches[matches.size()].push_back(file);
  }
  if (by_matches.empty()) return {};
  const std::vector<fs::path>& best = by_matches.rbegin()->second;
  for (const fs::path& file : best) {
    const fs::path& start = found.at(file);
    const auto is_inside = [&](const fs::path& other) { return lies_under(found.at(other), start); };
    if (lies_under(binary_folder, start) && count_if(best, is_inside) == 1) return {file};
  }
  return best;
}

// If both the source's folder and the compiler's were mapped, the one has been appended to the other. So the
// path loses one leading folder after another.
std::vector<fs::path> source_locator::search(const std::string& recorded, const std::string& binary,
                                             const std::set<std::string>& sources) {
  std::error_code missing;
  if (starts_with(recorded, "/")) {
    if (!fs::is_regular_file(recorded, missing)) return {};
    return {fs::canonical(recorded, missing)};
  }
  const fs::path binary_folder = fs::weakly_canonical(folder_ / binary, missing).parent_path();
  for (std::string tail = recorded;; tail.erase(0, tail.find('/') + 1)) {
    std::vector<fs::path> best = best_of(files_ending_in(tail, binary_folder), binary_folder, sources);
    if (!best.empty() || tail.find('/') == std::string::npos) return best;
  }
}

fs::path source_locator::editable_source(const std::string& recorded, const std::string& binary,
                                         const std::set<std::string>& sources) {
  const auto [known, is_new] = searches_.try_emplace({recorded, binary, sources});
  if (is_new) known->second = search(recorded, binary, sources);
  const std::vector<fs::path>& found = known->second;
  const std::string whole_paths =
      "rebuild without -ffile-prefix-map or -fdebug-prefix-map, and run cuconst fix again";
  if (found.empty()) {
    throw cannot_edit("its source cannot be found",
                      starts_with(recorded, "/")
                          ? "rebuild it from the sources that are here, and run cuconst fix again"
                          : whole_paths);
  }
  if (found.size() > 1) {
    throw cannot_edit("the build may have used " + shown_path(found[0]) + " or " + shown_path(found[1]),
                      whole_paths);
  }
  require_own_source(found[0], recorded, folder_);
  return found[0];
}

}  // namespace cuconst::tool
