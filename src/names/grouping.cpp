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

std::vector<const grouping::member*> grouping::spelled(const std::string& spelling) const {
  std::vector<const member*> found;
  for (auto [each, end] = by_spelling_.equal_range(spelling); each != end; ++each)
    found.push_back(each->second);
  return found;
}

std::size_t grouping::begin_group() {
  is_loaded_.push_back(1);
  return is_loaded_.size() - 1;
}

grouping::verdict grouping::add(const origin& next, std::size_t unless_sure) {
  const std::string by_compiler = without_spaces(next.name);
  const std::string by_macro = as_written(next);
  std::vector<const member*> namesakes = spelled(by_compiler);
  for (const member* each : namesakes) {
    if (is_repeat(each->from, next)) return {each->group, ""};
  }
  if (by_macro != by_compiler) {
    for (const member* each : spelled(by_macro)) namesakes.push_back(each);
  }

  std::size_t group = none;
  const member* doubtful = nullptr;
  for (const member* each : namesakes) {
    const relation found = relate(each->from, next);
    const bool is_reload = is_loaded_[each->group] == 0 && (!found.is_one || each->from.file == next.file);
    if (found.in_doubt && !is_reload) {
      if (doubtful == nullptr) doubtful = each;
    } else if (found.is_one && group == none) {
      group = each->group;
    }
  }
  if (group == none) group = unless_sure;
  if (group == none && doubtful != nullptr) return {doubtful->group, explain_doubt(doubtful->from, next)};
  if (group == none) group = begin_group();

  members_.push_back({next, group});
  by_spelling_.emplace(by_compiler, &members_.back());
  if (by_macro != by_compiler) by_spelling_.emplace(by_macro, &members_.back());
  return {group, ""};
}

std::vector<std::size_t> grouping::named(std::string_view name) const {
  if (name.substr(0, 2) == "::") name.remove_prefix(2);
  std::vector<std::size_t> groups;
  for (const member* each : spelled(without_spaces(name))) {
    if (std::find(groups.begin(), groups.end(), each->group) == groups.end()) groups.push_back(each->group);
  }
  return groups;
}

}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
