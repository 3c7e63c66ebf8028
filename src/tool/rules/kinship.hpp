// Two copies of one name may come from one declaration, or be unrelated statics. `check`, `run` and `fix` all
// ask here which copies belong together.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "tool/facts/facts.hpp"

namespace cuconst::tool {

enum class kinship { one_variable, unknown, unrelated };

// All that kinship depends on in a copy. It points into that copy.
struct kin_traits {
  explicit kin_traits(const copy& each);
  bool operator<(const kin_traits& other) const;

  bool was_extern;
  bool has_linkage;
  int line;               // of the declaration
  std::string_view file;  // empty without debug information
  std::size_t initial;
  bool has_storage;
  int group;  // as in `sharing`
};

kinship kinship_of(const kin_traits& one, const kin_traits& other);
inline kinship kinship_of(const copy& one, const copy& other) {
  return kinship_of(kin_traits(one), kin_traits(other));
}

inline constexpr std::string_view declarations_differ =
    "the copies have different declarations, and may be unrelated";

// The copies that pass the test, with one list for each declaration.
std::vector<copy_list> by_declaration(const variable& of, const std::function<bool(const copy&)>& test);

// One list for each group of two or more copies that the library joins, and is sure of.
std::vector<copy_list> joined_groups(const variable& of);

}  // namespace cuconst::tool
