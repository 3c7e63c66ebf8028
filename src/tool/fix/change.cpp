// Several variables of one statement each ask for the same change to it, which is why there are repeats.
#include "tool/fix/change.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "tool/util/lists.hpp"

namespace cuconst::tool::fix {

void put_in_order(std::vector<change>& changes) {
  std::set<std::tuple<std::size_t, std::string, std::size_t>> seen;
  erase_if(changes,
           [&](const change& each) { return !seen.emplace(each.offset, each.text, each.removed).second; });
  std::stable_sort(changes.begin(), changes.end(), [](const change& one, const change& other) {
    return std::tie(one.offset, one.removed) < std::tie(other.offset, other.removed);
  });
}

std::string with_changes(std::string_view text, const std::vector<change>& changes) {
  std::string result;
  std::size_t copied = 0;
  for (const change& each : changes) {
    result.append(text.substr(copied, each.offset - copied)).append(each.text);
    copied = each.offset + each.removed;
  }
  return result.append(text.substr(copied));
}

std::string line_end_near(std::string_view text, std::size_t offset) {
  std::size_t at = text.find_first_of("\r\n", offset);
  if (at == std::string_view::npos) at = text.find_last_of("\r\n");
  if (at == std::string_view::npos) return "\n";
  const bool is_pair = text.substr(at, 2) == "\r\n" || (at > 0 && text.substr(at - 1, 2) == "\r\n");
  return is_pair ? "\r\n" : std::string(1, text[at]);
}

}  // namespace cuconst::tool::fix
