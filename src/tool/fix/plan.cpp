// GCC records no checksum of a source. So a file counts as changed since the build if it is newer than the
// binary, as it would for make, or if the recorded line does not declare the variable. Our own edit makes it
// newer too, which is why a macro that is already there is looked for first.
#include "tool/fix/plan.hpp"

#include <map>
#include <optional>

#include "tool/source/source_file.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

namespace fs = std::filesystem;

struct open_file {
  explicit open_file(const fs::path& file) : source(read_source(file)) {}

  outlined_file source;
  std::optional<inclusion> included;
  std::vector<share_line> lines;
  std::vector<request> requests;
};

class planner {
 public:
  planner(const fs::path& folder, const std::vector<std::string>& inputs)
      : folder_(folder), inputs_(inputs) {}

  plan make(choice chosen) {
    result_.left = std::move(chosen.left);
    result_.notes = std::move(chosen.notes);
    for (const request& each : chosen.requests) {
      request in_header = each;
      in_header.declaration = each.extern_declaration;
      const bool is_met = !in_header.declaration.file.empty() && !meet_or_leave(in_header).has_value();
      if (is_met) continue;
      if (std::optional<finding> left = meet_or_leave(each)) result_.left.push_back(std::move(*left));
    }
    for (auto& [path, file] : files_) {
      if (file.requests.empty() || !file.included) continue;
      result_.edits.push_back(
          {path, file.source.text(), insertions_for(file.source, file.lines, *file.included), file.requests});
    }
    return std::move(result_);
  }

 private:
  // Nothing if it is met.
  std::optional<finding> meet_or_leave(const request& wanted) {
    try {
      meet(wanted);
      return std::nullopt;
    } catch (const cannot_edit& cause) {
      return left_to_user(wanted, cause.what(), cause.first_step);
    }
  }

  void meet(request wanted) {
    const fs::path path = editable_source(wanted.declaration.file, *wanted.binaries.begin(), folder_);
    open_file& file = files_.try_emplace(path, path).first->second;
    wanted.declaration.file = path;
    if (const std::optional<int> line =
            line_of_sharing(file.source, wanted.variable, wanted.declaration.line)) {
      wanted.declaration.line = *line;
      if (fs::last_write_time(path) < build_time(wanted)) {
        throw cannot_edit(
            "the program lacks the macro of line " + std::to_string(*line) + ", though it is newer",
            "see that no #if hides the line, and rebuild every file that includes it");
      }
      result_.awaiting_rebuild.push_back(std::move(wanted));
      return;
    }
    if (fs::last_write_time(path) > build_time(wanted)) {
      throw cannot_edit("its file has changed since the build", "rebuild, and run cuconst fix again");
    }
    const found_declarations found = find_declarations(file.source, wanted.variable, wanted.declaration.line);
    prepare_for_edit(file, path, found.lines[0].argument);
    file.lines.insert(file.lines.end(), found.lines.begin(), found.lines.end());
    for (const int line : found.unsure_lines) {
      result_.notes.push_back(shown_path(path) + ":" + std::to_string(line) + " declares '" +
                              wanted.variable +
                              "' for another configuration; build that one, and run cuconst fix on it too");
    }
    file.requests.push_back(std::move(wanted));
  }

  void prepare_for_edit(open_file& file, const fs::path& path, const std::string& argument) {
    require_writable(path);
    if (!index_) index_.emplace(folder_);
    if (!file.included) file.included = index_->inclusion_of(path);
    if (file.included->in_braces_at.empty()) return;
    throw cannot_edit(
        "its file is included inside a namespace or other braces, at " + file.included->in_braces_at,
        "include <cuconst/declare.hpp> before those braces open, and add CUCONST_SHARE(" + argument +
            "); after the declaration");
  }

  // That of the newest binary that has a copy. `libx.a(y.o)` has the time of its archive or wheel.
  fs::file_time_type build_time(const request& wanted) const {
    const auto newest = [](const auto& paths) {
      fs::file_time_type time = fs::file_time_type::min();  // which is also what a missing file gives
      std::error_code missing;
      for (const std::string& each : paths) {
        time = std::max({time, fs::last_write_time(each, missing),
                         fs::last_write_time(each.substr(0, each.find('(')), missing)});
      }
      return time;
    };
    const fs::file_time_type own = newest(wanted.binaries);
    return own != fs::file_time_type::min() ? own : newest(inputs_);
  }

  const fs::path& folder_;
  const std::vector<std::string>& inputs_;
  std::map<fs::path, open_file> files_;
  std::optional<include_index> index_;  // made only if there is something to edit
  plan result_;
};

}  // namespace

plan make_plan(choice chosen, const fs::path& folder, const std::vector<std::string>& inputs) {
  return planner(folder, inputs).make(std::move(chosen));
}

void apply(plan& edits) {
  std::vector<file_edit> made;
  for (file_edit& each : edits.edits) {
    try {
      if (read_source(each.file) != each.text) {
        throw cannot_edit("its file changed while cuconst was at work", "rebuild, and run cuconst fix again");
      }
      replace_source(each.file, with_insertions(each.text, each.insertions));
      made.push_back(std::move(each));
    } catch (const cannot_edit& cause) {
      for (const request& wanted : each.requests)
        edits.left.push_back(left_to_user(wanted, cause.what(), cause.first_step));
    }
  }
  edits.edits = std::move(made);
}

}  // namespace cuconst::tool::fix
