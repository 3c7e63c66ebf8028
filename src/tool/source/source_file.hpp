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

// Empty for a file that cannot be read, which is in nobody's build.
std::string text_or_nothing(const std::filesystem::path& file);

// The rest throw `cannot_edit`.

// Whether a file is the project's to edit. `real` is the real path of what debug information has as
// `recorded`, and `folder` is a real path too.
void require_own_source(const std::filesystem::path& real, const std::string& recorded,
                        const std::filesystem::path& folder);

std::string read_source(const std::filesystem::path& file);

void require_writable(const std::filesystem::path& file);

// The file keeps its mode, its owner and its extended attributes. It is replaced whole or not at all.
void replace_source(const std::filesystem::path& file, const std::string& text);

}  // namespace cuconst::tool
