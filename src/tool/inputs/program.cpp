// Walks the needed libraries breadth first, as the loader does. A library on the command line stands for any
// needed library of its name.
#include "tool/inputs/program.hpp"

#include <filesystem>

#include "tool/device/nvidia_libraries.hpp"
#include "tool/util/files.hpp"

namespace cuconst::tool {

program::program(const std::vector<file_location>& named, const collection* nearby) : nearby_(nearby) {
  for (const file_location& each : named) open_named(each, "");
  const std::size_t named_count = entries_.size();
  for (std::size_t at = 0; at < named_count && files_.empty(); ++at) {
    if (entries_[at].input->is_executable()) list_with_libraries(entries_[at], true);
  }
  for (std::size_t at = 0; at < named_count; ++at) list_with_libraries(entries_[at], false);
}

std::vector<std::string> program::what_counts() const {
  std::vector<std::string> found = unjudged_;
  for (const gap& each : gaps_) found.push_back(each.note);
  for (const program_file& file : files_) {
    const input_file& input = *file.input;
    if (input.has_modules() || input.has_shared_variables() || !input.unjudged().empty())
      found.push_back(identity_of(input.location().tree_path));
  }
  return found;
}

void program::open_named(const file_location& location, const std::string& context) {
  try {
    const std::size_t known = entries_.size();
    const input_file& input = *open(location, true).input;
    if (entries_.size() == known) return;
    for (const std::string& path : input.script_inputs())
      open_named(on_disk(path), location.name + " names ");
  } catch (const error& cause) {
    unjudged_.push_back(context + cause.what());
  }
}

program::entry& program::open(const file_location& location, bool named) {
  const std::string identity = identity_of(location.tree_path);
  if (const auto known = by_identity_.find(identity); known != by_identity_.end()) return *known->second;
  const input_file& input = inputs_.emplace_back(location);
  entry& added = entries_.emplace_back(entry{&input, input.needs(), named});
  by_identity_.emplace(identity, &added);
  if (input.is_linked()) {
    const std::string file_name(base_name(location.tree_path));
    by_name_.emplace(added.needs.soname.empty() ? file_name : added.needs.soname, &added);
  }
  return added;
}

program::entry* program::find_library(const std::string& name, const entry& needed_by,
                                      const std::vector<std::string>& inherited, const entry& root) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  if (is_nvidia_library(name)) return nullptr;
  gap problem{
      &gaps::missing_library, 1,
      name + ", which " + needed_by.input->path() +
          " needs, was not found and so not checked; name it on the command line or set LD_LIBRARY_PATH"};
  const std::vector<std::string> candidates =
      library_candidates(name, needed_by.needs, inherited, root.needs);
  if (nearby_ != nullptr) {
    const file_location* found = nearby_->find_library(name, candidates, needed_by.input->location());
    if (found != nullptr) return by_name_[name] = &open(*found, true);
  }
  for (const std::string& candidate : candidates) {
    std::error_code ignored;
    if (!std::filesystem::exists(candidate, ignored)) continue;
    try {
      entry& found = open(on_disk(shown_path(candidate)), false);
      if (found.input->is_linked()) return by_name_[name] = &found;
    } catch (const error& cause) {
      problem = {&gaps::unreadable_library, 1,
                 std::string("a needed library was not checked: ") + cause.what()};
    }
  }
  gaps_.push_back(problem);
  return by_name_[name] = nullptr;
}

void program::list_with_libraries(entry& root, bool at_start) {
  std::deque<std::pair<entry*, std::vector<std::string>>> pending{{&root, {}}};
  for (; !pending.empty(); pending.pop_front()) {
    auto& [file, inherited] = pending.front();
    if (file->listed) continue;
    file->listed = true;
    files_.push_back({file->input, file->named, at_start});
    std::vector<std::string> passed_on = file->needs.rpath;
    passed_on.insert(passed_on.end(), inherited.begin(), inherited.end());
    for (const std::string& name : file->needs.needed) {
      if (entry* library = find_library(name, *file, inherited, root))
        pending.emplace_back(library, passed_on);
    }
  }
}

}  // namespace cuconst::tool
