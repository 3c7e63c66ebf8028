// The rule `split` of `cuconst check`: the host and a kernel use different copies of one variable. This file
// pairs each victim with each written sibling, and words the findings. exemptions.cpp judges a pair.
#include <map>
#include <tuple>

#include "tool/rules/advice.hpp"
#include "tool/rules/exemptions.hpp"

namespace cuconst::tool {
namespace {

// One finding: the victims that have one declaration and one role.
struct split {
  verdict worst;
  std::vector<const copy*> victims;
  std::set<const std::vector<const copy*>*> written_groups;
};

finding describe_split(const variable& of, const split& found, victim_role role, std::size_t copies) {
  const bool host_is_reader = role == victim_role::read_by_host;
  const copy& first = *found.victims[0];
  finding result = finding_about(of.name, first, found.worst.level);
  std::set<const copy*> siblings;
  for (const auto* group : found.written_groups) siblings.insert(group->begin(), group->end());
  for (const copy* sibling : siblings) {
    result.writers.insert(result.writers.end(), sibling->writers.begin(), sibling->writers.end());
    if (sibling->writers.empty()) result.details.push_back("given its initial value in " + sibling->source);
    const bool counted_already = sibling->size == first.size && sibling->declaration == first.declaration;
    copies += counted_already || !sibling->has_storage() ? 0 : 1;
  }
  for (const copy* victim : found.victims) {
    append_if(result.readers, victim->readers, host_is_reader ? is_host : is_kernel);
    if (role == victim_role::updated_by_kernel) append_if(result.writers, victim->writers, is_certain);
  }
  std::vector<const copy*> involved = found.victims;
  involved.insert(involved.end(), siblings.begin(), siblings.end());
  const auto surely = std::count_if(result.readers.begin(), result.readers.end(), is_proven);
  const char* reader = host_is_reader ? "the host reads "
                       : surely == 0  ? "a kernel may read "
                       : surely == 1  ? "a kernel reads "
                                      : "kernels read ";
  const std::string count = std::to_string(found.victims.size());
  result.message =
      "'" + of.name + "' has " + counted(copies, "copy", "copies") + ", and " +
      (role == victim_role::updated_by_kernel ? "kernels use " + count + " that the host never touches"
                                              : reader + count + " that nothing writes");
  if (first.was_extern)
    result.details.emplace_back("without -rdc=true, nvcc turns an extern declaration into a private copy");
  if (!first.by_macro.doubt.empty()) {
    result.details.push_back(first.by_macro.doubt);
  } else if (any(involved, [](const copy* each) { return each->is_shared(); })) {
    result.details.emplace_back(
        "the library does not join these copies, because only some of the files share the variable");
  }
  if (found.worst.level == severity::warning) result.details.emplace_back(found.worst.doubt);
  advise(result, of, involved);
  doubt_calls_through_pointers(result);
  return result;
}

// The __device__ copies that are not shared, in groups that may each be one variable.
std::vector<std::vector<const copy*>> unshared_groups(const variable& of, bool has_extern) {
  std::map<std::tuple<std::uint64_t, std::string_view, int, std::size_t>, std::vector<const copy*>> by_key;
  for (const copy& each : of.copies) {
    if (each.constant || !each.has_storage() || each.is_shared()) continue;
    const place& at = each.declaration;
    if (has_extern) {
      by_key[{each.size, "", 0, 0}].push_back(&each);
    } else {
      by_key[{each.size, base_name(at.file), at.line, each.initial}].push_back(&each);
    }
  }
  std::vector<std::vector<const copy*>> groups;
  groups.reserve(by_key.size());
  for (auto& [key, copies] : by_key) groups.push_back(std::move(copies));
  return groups;
}

}  // namespace

void find_splits(const variable& of, judgement& so_far) {
  using declaration_key = std::tuple<std::string_view, int, std::uint64_t>;
  const auto key_of = [](const copy& each) {
    return declaration_key{each.declaration.file, each.declaration.line, each.size};
  };
  const bool has_extern = any(of.copies, [](const copy& each) { return each.was_extern; });
  std::map<written_sibling, std::vector<const copy*>> written_groups;
  std::map<declaration_key, std::size_t> copy_counts;
  for (const copy& each : of.copies) {
    // A definition's initial value never reaches the private copy of an extern declaration either.
    const bool has_value = !each.writers.empty() || (has_extern && each.initial != 0);
    if (has_value) written_groups[written_sibling(each)].push_back(&each);
    copy_counts[key_of(each)] += each.has_storage() ? 1 : 0;
  }

  std::map<std::pair<declaration_key, victim_role>, split> splits;
  std::set<const exemption*> notes;
  for (const copy& victim : of.copies) {
    const std::optional<victim_role> role = role_as_victim(victim);
    if (!role) continue;
    for (const auto& [written, group] : written_groups) {
      const auto [outcome, note] = judge_pair({victim, *role, written});
      if (note != nullptr) notes.insert(note);
      if (!outcome) continue;
      split& found = splits[{key_of(victim), *role}];
      if (found.victims.empty() || outcome->level > found.worst.level) found.worst = *outcome;
      if (found.victims.empty() || found.victims.back() != &victim) found.victims.push_back(&victim);
      found.written_groups.insert(&group);
    }
  }

  for (const auto& [key, found] : splits) {
    so_far.findings.push_back(describe_split(of, found, key.second, copy_counts[key.first]));
    so_far.reported.insert(found.victims.begin(), found.victims.end());
  }
  if (splits.empty()) {
    for (const exemption* note : notes)
      so_far.gaps.push_back({note->cause, "no verdict on ", ": " + std::string(note->reason)});
  }
  add_split_gaps(of, so_far);
  for (const auto& group : unshared_groups(of, has_extern)) find_separate_updates(of, group, so_far);
}

}  // namespace cuconst::tool
