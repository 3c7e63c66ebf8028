// A header is read only if a group has several, which is rare, and then once.
#include "tool/facts/shared_headers.hpp"

#include <cctype>
#include <map>

#include "tool/util/files.hpp"
#include "tool/util/mapped_file.hpp"

namespace cuconst::tool {

void shared_headers::compare(std::vector<examined_copy>& copies) {
  if (copies.size() < 2) return;
  std::map<int, std::map<std::string_view, std::vector<sharing*>>> by_group_and_header;
  for (examined_copy& each : copies) {
    binary& owner = *each.origin.binary;
    if (owner.sharing_of(each.origin.variable->placeholder) == nullptr) continue;
    const std::string path = in_file(owner.name(), [&] { return owner.header_of(each.origin); });
    sharing& by_macro = each.facts.by_macro;
    if (!path.empty()) by_group_and_header[by_macro.group][identity(path)].push_back(&by_macro);
  }
  for (const auto& [group, headers] : by_group_and_header) {
    if (headers.size() < 2) continue;
    for (const auto& [path, members] : headers) {
      for (sharing* each : members) {
        each->header = path;
        each->header_text = hash_of_text(each->header);
      }
    }
  }
}

const std::string& shared_headers::identity(const std::string& path) {
  const auto [known, is_new] = identities_.try_emplace(path);
  if (is_new) known->second = identity_of(path);
  return known->second;
}

// Installing or checking out a header may change its line ends, or add a byte order mark.
std::size_t shared_headers::hash_of_text(const std::string& path) {
  const auto [known, is_new] = hashes_.try_emplace(path, 0);
  if (!is_new) return known->second;
  try {
    const mapped_file file(path);
    const std::string_view text = file.content().text();
    std::string visible;
    std::copy_if(text.begin(), text.end(), std::back_inserter(visible),
                 [](unsigned char letter) { return std::isgraph(letter) != 0; });
    return known->second = std::hash<std::string>()(visible) | 1;
  } catch (const error&) {
    return 0;  // it was built on another machine
  }
}

}  // namespace cuconst::tool
