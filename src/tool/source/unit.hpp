// The text that a compiler reads for one source file, with the project's headers pasted in. No #if is
// evaluated, so a header under any live branch counts.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tool/source/includers.hpp"
#include "tool/source/tokens.hpp"

namespace cuconst::tool {

// Whether `#pragma once` or an include guard keeps the token from being read twice.
bool is_read_once(const tokenized_file& file, const token& part);

class unit {
 public:
  // The headers in `guarded` count as having a guard.
  explicit unit(const include_index& index, std::set<std::filesystem::path> guarded = {})
      : index_(index), guarded_(std::move(guarded)) {}

  // Each call goes on from the one before, so a header with a guard is pasted only the first time.
  std::string include(const std::filesystem::path& file);
  // The same for a part of the file.
  std::string read(const std::filesystem::path& file, std::string text);

  // It counts no further than two.
  int times_read(const std::filesystem::path& header) const;

  // What is read of `file` before `header`, if that is read at all.
  static std::optional<std::string> text_before(const include_index& index, const std::filesystem::path& file,
                                                const std::filesystem::path& header);

 private:
  std::string with_headers(const std::filesystem::path& path, const tokenized_file& file);

  const include_index& index_;
  std::set<std::filesystem::path> guarded_;
  std::map<std::filesystem::path, int> times_read_;
  std::filesystem::path stop_at_;
};

}  // namespace cuconst::tool
