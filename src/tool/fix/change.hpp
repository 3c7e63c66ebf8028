// An edit of a file is a list of changes. Every other byte stays.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuconst::tool::fix {

struct change {
  std::size_t offset = 0;
  std::string text;
  std::size_t removed = 0;  // bytes that the text replaces
};

// Sorts them by offset, keeping the order of the insertions at one place, and drops repeats.
void put_in_order(std::vector<change>& changes);

// They must be in order.
std::string with_changes(std::string_view text, const std::vector<change>& changes);

// That of the line at `offset` or, if it is the last and has none, that of the line before.
std::string line_end_near(std::string_view text, std::size_t offset);

}  // namespace cuconst::tool::fix
