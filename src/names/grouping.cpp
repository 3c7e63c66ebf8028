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

std::size_t grouping::first_spelled(const std::string& spelling) const {
  const auto found = by_spelling_.find(spelling);
  return found != by_spelling_.end() ? found->second : none;
}

// Each file repeats its headers' macros in the same order. Guessing so saves a search, which in a large
// program misses the processor's caches.
std::size_t grouping::repeat_of(const origin& next) const {
  std::size_t at = last_ != none ? members_[last_].successor : none;
  if (at != none && is_repeat(members_[at].from, next)) return at;
  at = first_spelled(without_spaces(next.name));
  while (at != none && !is_repeat(members_[at].from, next)) at = members_[at].next_namesake;
  return at;
}

void grouping::append(const std::string& spelling, const member& added) {
  std::size_t at = first_spelled(spelling);
  members_.push_back(added);
  while (at != none && members_[at].next_namesake != none) at = members_[at].next_namesake;
  (at == none ? by_spelling_[spelling] : members_[at].next_namesake) = members_.size() - 1;
}

void grouping::note_turn(std::size_t index) {
  if (last_ != none) members_[last_].successor = index;
  last_ = index;
}

grouping::verdict grouping::add(const origin& next, std::size_t unless_sure) {
  if (const std::size_t known = repeat_of(next); known != none) {
    note_turn(known);
    return {members_[known].group, ""};
  }

  const std::string by_compiler = without_spaces(next.name);
  const std::string by_macro = as_written(next);
  std::size_t group = none;
  const member* doubtful = nullptr;
  for (const std::string* spelling : {&by_compiler, &by_macro}) {
    for (std::size_t at = first_spelled(*spelling); at != none; at = members_[at].next_namesake) {
      const member& namesake = members_[at];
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

  append(by_compiler, {next, group});
  note_turn(members_.size() - 1);
  if (by_macro != by_compiler) append(by_macro, {next, group});
  return {group, ""};
}

std::vector<std::size_t> grouping::named(std::string_view name) const {
  if (name.substr(0, 2) == "::") name.remove_prefix(2);
  std::vector<std::size_t> groups;
  for (std::size_t at = first_spelled(without_spaces(name)); at != none; at = members_[at].next_namesake) {
    const std::size_t group = members_[at].group;
    if (std::count(groups.begin(), groups.end(), group) == 0) groups.push_back(group);
  }
  return groups;
}

}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
