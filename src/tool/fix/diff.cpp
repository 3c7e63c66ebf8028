// The changes are known, so nothing is compared. To a diff only LF ends a line, and a CR is part of the text.
// There is no `diff --git` line: with one, git takes the paths from the repository's root, and silently skips
// them when it runs in a folder below that.
#include "tool/fix/diff.hpp"

#include <algorithm>
#include <cstdio>

#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

constexpr std::size_t context_lines = 3;

struct diff_line {
  char sign;
  std::string text;  // with its LF, if it has one
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

void add_changed_lines(std::string_view old_text, const std::string& new_text, std::vector<diff_line>& to) {
  const std::vector<std::string_view> new_lines = lines_of(new_text);
  const auto kept = std::find(new_lines.rbegin(), new_lines.rend(), old_text);
  if (kept == new_lines.rend()) {
    for (const std::string_view each : lines_of(old_text)) to.push_back({'-', std::string(each)});
  }
  for (const std::string_view& each : new_lines) {
    to.push_back({kept != new_lines.rend() && &each == &*kept ? ' ' : '+', std::string(each)});
  }
}

// Takes one line at a time, or as many as a removal joins.
std::vector<diff_line> whole_file(std::string_view text, const std::vector<change>& changes) {
  const auto end_of_line = [&](std::size_t at) { return std::min(text.find('\n', at), text.size() - 1) + 1; };
  std::vector<diff_line> all;
  auto next = changes.begin();
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = end_of_line(start);
    std::vector<change> in_lines;
    for (; next != changes.end() && (next->offset < end || end == text.size()); ++next) {
      in_lines.push_back({next->offset - start, next->text, next->removed});
      // Whole lines go without touching the next.
      const bool takes_whole_lines = next->offset == start && next->removed != 0;
      end = std::max(end, end_of_line(next->offset + next->removed - (takes_whole_lines ? 1 : 0)));
    }
    const std::string_view old_text = text.substr(start, end - start);
    add_changed_lines(old_text, with_changes(old_text, in_lines), all);
  }
  return all;
}

// Both programs read C's quoting. A name that only has spaces needs just a tab after it.
std::string header_name(const std::string& path) {
  if (printable(path) == path && path.find_first_of("\"\\") == std::string::npos && path.back() != ' ') {
    return path.find(' ') != std::string::npos ? path + '\t' : path;
  }
  std::string quoted = "\"";
  for (const char each : path) {
    char octal[5];
    std::snprintf(octal, sizeof octal, "\\%03o", static_cast<unsigned char>(each));
    const bool is_plain = each >= ' ' && each <= '~' && each != '"' && each != '\\';
    quoted += is_plain ? std::string(1, each) : octal;
  }
  return quoted + '"';
}

}  // namespace

std::string unified_diff(const std::string& path, std::string_view text, const std::vector<change>& changes) {
  const std::vector<diff_line> all = whole_file(text, changes);
  std::vector<bool> is_shown(all.size());
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (all[at].sign == ' ') continue;
    const std::size_t end = std::min(at + context_lines + 1, all.size());
    for (std::size_t near = at - std::min(at, context_lines); near < end; ++near) is_shown[near] = true;
  }

  std::string diff = "--- " + header_name("a/" + path) + "\n+++ " + header_name("b/" + path) + "\n";
  std::size_t old_start = 1;
  std::size_t new_start = 1;
  for (std::size_t at = 0; at < all.size();) {
    const bool is_hunk = is_shown[at];
    std::size_t old_count = 0;
    std::size_t new_count = 0;
    std::string body;
    for (; at < all.size() && is_shown[at] == is_hunk; ++at) {
      old_count += all[at].sign != '+' ? 1 : 0;
      new_count += all[at].sign != '-' ? 1 : 0;
      body += all[at].sign + all[at].text;
      if (body.back() != '\n') body += "\n\\ No newline at end of file\n";
    }
    if (is_hunk) {
      diff += "@@ -" + std::to_string(old_start) + "," + std::to_string(old_count) + " +" +
              std::to_string(new_start) + "," + std::to_string(new_count) + " @@\n" + body;
    }
    old_start += old_count;
    new_start += new_count;
  }
  return diff;
}

std::string for_terminal(std::string_view diff) {
  std::string shown;
  while (!diff.empty()) {
    const std::size_t end = std::min(diff.find_first_of("\t\r\n"), diff.size());
    shown += printable(diff.substr(0, end));
    diff.remove_prefix(end);
    if (diff.empty()) break;
    if (!starts_with(diff, "\r\n")) shown += diff[0] == '\t' ? '\t' : '\n';
    diff.remove_prefix(1);
  }
  return shown;
}

}  // namespace cuconst::tool::fix
