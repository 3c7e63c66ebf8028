#include "grouping.hpp"

#include <algorithm>

namespace cuconst {
namespace names CUCONST_DETAIL_HIDDEN {
namespace {

bool is_repeat(const origin& known, const origin& next) {
  return known.line == next.line && known.has_storage == next.has_storage && known.size == next.size &&
         known.file == next.file && known.type == next.type && known.type_scope == next.type_scope &&
         known.name == next.name;
}

// An instance of a template has two spellings: the compiler's, and that of the macro's argument.
std::string as_written(const origin& from) { return without_spaces(stem(from.name)) + from.arguments; }

std::string explain_doubt(const origin& left, const origin& right) {
  return "'" + left.name + "' is shared at " + left.place() + " and at " + right.place() +
         ", and cuconst cannot tell whether these are one variable; if they are, share it in one header that "
         "all files include, and if they are not, give them different names or namespaces";
}

}  // namespace

std::size_t grouping::begin_group() {
  is_loaded_.push_back(1);
  return is_loaded_.size() - 1;
}

grouping::verdict grouping::add(const origin& next, std::size_t unless_sure) {
  const std::string by_compiler = without_spaces(next.name);
  for (const member& each : by_spelling_[by_compiler]) {
    if (is_repeat(each.from, next)) return {each.group, ""};
  }

  const std::string by_macro = as_written(next);
  std::size_t group = none;
  const member* doubtful = nullptr;
  for (const std::string* spelling : {&by_compiler, &by_macro}) {
    for (const member& namesake : by_spelling_[*spelling]) {
      const relation found = relate(namesake.from, next);
      const bool is_reload =
          is_loaded_[namesake.group] == 0 && (!found.is_one || namesake.from.file == next.file);
      if (found.in_doubt && !is_reload) {
        if (doubtful == nullptr) doubtful = &namesake;
      } else if (found.is_one && group == none) {
        group = namesake.group;
      }
    }
  }
  if (group == none) group = unless_sure;
  if (group == none && doubtful != nullptr) return {doubtful->group, explain_doubt(doubtful->from, next)};
  if (group == none) group = begin_group();

  by_spelling_[by_compiler].push_back({next, group});
  if (by_macro != by_compiler) by_spelling_[by_macro].push_back({next, group});
  return {group, ""};
}

std::vector<std::size_t> grouping::named(std::string_view name) const {
  if (name.substr(0, 2) == "::") name.remove_prefix(2);
  std::vector<std::size_t> groups;
  const auto found = by_spelling_.find(without_spaces(name));
  if (found == by_spelling_.end()) return groups;
  for (const member& each : found->second) {
    if (std::find(groups.begin(), groups.end(), each.group) == groups.end()) groups.push_back(each.group);
  }
  return groups;
}

}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
