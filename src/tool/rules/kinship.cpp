// Debug information is the best evidence, then what the macros recorded, and last the initial values.
#include "tool/rules/kinship.hpp"

#include <map>
#include <tuple>

#include "tool/util/text.hpp"

namespace cuconst::tool {

kin_traits::kin_traits(const copy& each)
    : was_extern(each.was_extern),
      has_linkage(each.has_linkage),
      line(each.declaration.line),
      file(each.declaration.file),
      initial(each.initial),
      has_storage(each.has_storage()),
      group(each.by_macro.group) {}

bool kin_traits::operator<(const kin_traits& other) const {
  // The binding stops compiling when a field is added, so none can be forgotten.
  const auto fields = [](const kin_traits& each) {
    const auto& [a, b, c, d, e, f, g] = each;
    return std::tie(a, b, c, d, e, f, g);
  };
  return fields(*this) < fields(other);
}

kinship kinship_of(const kin_traits& one, const kin_traits& other) {
  if (one.was_extern || other.was_extern || (one.has_linkage && other.has_linkage))
    return kinship::one_variable;
  const bool both_are_shared = one.group != 0 && other.group != 0;
  const bool just_one_is_shared = (one.group != 0) != (other.group != 0);
  if (both_are_shared && one.group == other.group) return kinship::one_variable;
  if (!one.file.empty() && !other.file.empty()) {
    // Adding the #include moves the declaration, in the files that have been rebuilt since.
    if (one.file == other.file && (one.line == other.line || just_one_is_shared))
      return kinship::one_variable;
    // A header and its installed copy differ only in their folders.
    const bool differ = one.line != other.line || base_name(one.file) != base_name(other.file);
    if (differ) return kinship::unrelated;
  }
  if (both_are_shared) return kinship::unrelated;
  const bool values_differ = one.has_storage && other.has_storage && one.initial != other.initial;
  return values_differ ? kinship::unrelated : kinship::unknown;
}

std::vector<copy_list> by_declaration(const variable& of, const std::function<bool(const copy&)>& test) {
  std::map<std::pair<std::string_view, int>, copy_list> by_place;
  for (const copy& each : of.copies) {
    const place& declared = shown_declaration(each);
    if (test(each)) by_place[{declared.file, declared.line}].push_back(&each);
  }
  std::vector<copy_list> groups;
  groups.reserve(by_place.size());
  for (auto& [declared, copies] : by_place) groups.push_back(std::move(copies));
  return groups;
}

std::vector<copy_list> joined_groups(const variable& of) {
  std::map<int, copy_list> by_number;
  for (const copy& each : of.copies) {
    if (each.is_shared() && each.has_storage()) by_number[each.by_macro.group].push_back(&each);
  }
  for (const copy& each : of.copies) {
    if (!each.by_macro.doubt.empty()) by_number.erase(each.by_macro.group);
  }
  std::vector<copy_list> groups;
  for (auto& [number, copies] : by_number) {
    if (copies.size() > 1) groups.push_back(std::move(copies));
  }
  return groups;
}

}  // namespace cuconst::tool
