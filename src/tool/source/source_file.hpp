// The source files on disk. Their paths come from a binary, which anyone may have made, so a path is trusted
// only once its links are resolved and it still lies under the working folder.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

namespace cuconst::tool {

// Why a variable cannot be shared by an edit. Any step may throw this, and the variable is then left alone.
struct cannot_edit : std::runtime_error {
  // `first_step` is what the user can do about it. Without one, the user is told to add the two lines.
  explicit cannot_edit(const std::string& reason, std::string first_step = {})
      : std::runtime_error(reason), first_step(std::move(first_step)) {}

  std::string first_step;
};

// These all throw `cannot_edit`.

// The real path of a file that the debug information of `binary` names, and that is to be edited. `folder` is
// a real path too.
std::filesystem::path editable_source(const std::string& recorded, const std::string& binary,
                                      const std::filesystem::path& folder);

std::string read_source(const std::filesystem::path& file);

void require_writable(const std::filesystem::path& file);

// The file keeps its mode, its owner and its extended attributes. It is replaced whole or not at all.
void replace_source(const std::filesystem::path& file, const std::string& text);

}  // namespace cuconst::tool
