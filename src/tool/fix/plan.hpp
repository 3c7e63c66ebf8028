// From the chosen declarations to the edit of each file. Planning changes nothing on disk, so the diff and
// --apply come from one plan.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tool/fix/choice.hpp"
#include "tool/fix/insertions.hpp"

namespace cuconst::tool::fix {

struct file_edit {
  std::filesystem::path file;  // its real path
  std::string text;            // as it is now
  std::vector<insertion> insertions;
  std::vector<request> requests;  // that it meets
};

struct plan {
  std::vector<file_edit> edits;
  std::vector<request> awaiting_rebuild;  // the source has the macro, at `declaration`, but the binary not
  std::vector<finding> left;
  std::vector<std::string> notes;
};

// Only files under `folder`, a real path, are edited. `inputs` are the files that the user named.
plan make_plan(choice chosen, const std::filesystem::path& folder, const std::vector<std::string>& inputs);

// An edit that cannot be written moves to `left`.
void apply(plan& edits);

}  // namespace cuconst::tool::fix
