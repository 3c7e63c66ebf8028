// From the chosen declarations to the edit of each file. Planning changes nothing on disk, so the diff and
// --apply come from one plan.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tool/fix/change.hpp"
#include "tool/fix/choice.hpp"
#include "tool/source/locator.hpp"

namespace cuconst::tool::fix {

struct file_edit {
  std::filesystem::path file;  // its real path
  std::string text;            // as it is now
  std::vector<change> changes;
};

struct plan {
  std::vector<file_edit> edits;
  std::vector<request> met;               // by those edits
  std::vector<request> awaiting_rebuild;  // the source has the edit, at `declaration`, but the binary not
  std::vector<finding> left;
  std::vector<std::string> notes;
};

// `inputs` are the files that the user named.
plan make_plan(choice chosen, source_locator& sources, const std::vector<std::string>& inputs);

// One variable's edit can span two files, so if a file cannot be written, those before it are put back, and
// all that was met moves to `left`.
void apply(plan& edits);

}  // namespace cuconst::tool::fix
