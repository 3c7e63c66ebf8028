#include "tool/source/unit.hpp"

#include "tool/source/source_file.hpp"
#include "tool/util/lists.hpp"

namespace cuconst::tool {

namespace fs = std::filesystem;

bool is_read_once(const tokenized_file& file, const token& part) {
  for (std::size_t at = part.branch; at != 0; at = file.branches()[at].parent) {
    const token* opening = &file.tokens()[file.branches()[at].opening];
    const auto is_defined_next = [&](const std::string& word) {
      return opening[1].is_directive("define") && !opening[1].words.empty() && opening[1].words[0] == word;
    };
    if (any(opening->words, is_defined_next)) return true;
  }
  return any(file.tokens(), [](const token& each) {
    return each.is_directive("pragma") && each.words == std::vector<std::string>{"once"};
  });
}

std::string unit::include(const fs::path& file) {
  if (times_read(file) == (guarded_.count(file) != 0 ? 1 : 2)) return "";
  ++times_read_[file];
  if (file == stop_at_) return "";
  const tokenized_file header(text_or_nothing(file));
  const token* first_code = find_if(header.tokens(), [](const token& each) { return !each.is_directive(); });
  // A file of directives alone is judged by its middle one, which any guard encloses.
  if (header.tokens().empty() ||
      is_read_once(header, first_code != nullptr ? *first_code : header.tokens()[header.tokens().size() / 2]))
    guarded_.insert(file);
  return with_headers(file, header);
}

std::string unit::read(const fs::path& file, std::string text) {
  return with_headers(file, tokenized_file(std::move(text)));
}

int unit::times_read(const fs::path& header) const {
  const auto found = times_read_.find(header);
  return found != times_read_.end() ? found->second : 0;
}

std::string unit::with_headers(const fs::path& path, const tokenized_file& file) {
  std::string text;
  std::size_t copied = file.start_of_line(0);
  for (const token& each : file.tokens()) {
    const fs::path header = file.is_dead(each.branch) ? fs::path() : index_.file_included_by(each, path);
    if (header.empty()) continue;
    text.append(file.text(), copied, each.begin - copied).append(include(header));
    if (times_read(stop_at_) != 0) return text;
    copied = each.end;
  }
  return text.append(file.text(), copied) + "\n";
}

std::optional<std::string> unit::text_before(const include_index& index, const fs::path& file,
                                             const fs::path& header) {
  unit start(index);
  start.stop_at_ = header;
  std::string text = start.include(file);
  return start.times_read(header) != 0 ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace cuconst::tool
