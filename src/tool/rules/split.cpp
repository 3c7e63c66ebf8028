// The rule `split`: the host and a kernel use different copies of one variable. Its verdict is made in this
// file.
//
// `check` pairs each victim, a copy that is used but that the host never writes, with each written sibling.
// `verdict_on` looks the pair up in the table of exemptions.cpp, and gives one that nothing excuses to
// `weigh_split`. `run` has seen such a pair at a launch, and gives it to `weigh_split` too.
#include <map>
#include <tuple>

#include "tool/rules/advice.hpp"
#include "tool/rules/exemptions.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

// For a copy that is certainly read and never written, while a sibling is written. That is an error if the
// two are provably one variable, or if the written value goes nowhere, for then it can only have been meant
// for the other.
verdict weigh_split(const kin_traits& one, const kin_traits& other, bool value_goes_nowhere) {
  const kinship kin = kinship_of(one, other);
  if (kin == kinship::one_variable || value_goes_nowhere) return {severity::error};
  if (kin == kinship::unrelated) return {severity::warning, declarations_differ};
  if (!one.file.empty() && !other.file.empty())
    return {severity::warning,
            "the copies come from headers of one name in different folders, and may be unrelated"};
  return {severity::warning,
          "the copies may be unrelated variables of one name; host debug information (-g) tells"};
}

// Nothing if the pair is no finding. `excuse` is the first exemption that fits it, or null.
std::optional<verdict> verdict_on(const suspect_pair& pair, const exemption* excuse) {
  if (excuse == nullptr) {
    // An unrelated copy whose address is given away may be read through it, by a kernel or by cuBLAS.
    const bool may_be_read_by_address = pair.kin == kinship::unrelated && !pair.written.certainly;
    return weigh_split(kin_traits(pair.victim), pair.written.kin,
                       !pair.value_is_used && !may_be_read_by_address);
  }
  if (excuse->gives == exemption::outcome::warning) return verdict{severity::warning, excuse->reason};
  return std::nullopt;
}

std::optional<finding> find_split_at_launch(const outdated_read& read) {
  if (read.cause != lag_cause::never_written || read.involves_loaded_module()) return std::nullopt;
  const kinship kin = kinship_of(read.outdated, read.newer);
  // Two declarations still make a split if the reader's can never be anything but zero.
  const bool is_stuck_with_zeros = read.outdated.initial == 0 && !read.host_uses_outdated;
  if (kin == kinship::unrelated && !is_stuck_with_zeros) return std::nullopt;
  const verdict unsure{severity::warning,
                       "the device code does not show for certain that the kernel reads it"};
  const verdict weight = read.reader.certain ? weigh_split(kin_traits(read.outdated), kin_traits(read.newer),
                                                           !read.newer_has_readers)
                                             : unsure;
  return finding_about(read, "was never written", weight);
}

// One finding: the victims that have one declaration and one role.
struct split {
  verdict worst;
  copy_list victims;
  std::set<const copy_list*> written_groups;
};

std::string what_victims_suffer(victim_role role, std::size_t victims, const std::vector<party>& readers) {
  const std::string count = std::to_string(victims);
  if (role == victim_role::updated_by_kernel) return "kernels use " + count + " that the host never touches";
  const std::string unwritten = count + " that nothing writes";
  if (role == victim_role::read_by_host) return "the host reads " + unwritten;
  const std::size_t proven = count_if(readers, is_proven);
  if (proven == 0) return "a kernel may read " + unwritten;
  return (proven == 1 ? "a kernel reads " : "kernels read ") + unwritten;
}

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
  copy_list involved = found.victims;
  // Where a copy of the same declaration is written, a written namesake is no part of the cure.
  const auto is_its_own = [&](const copy* each) { return kinship_of(first, *each) == kinship::one_variable; };
  const bool has_own_writer = std::any_of(siblings.begin(), siblings.end(), is_its_own);
  for (const copy* each : siblings) {
    if (!has_own_writer || kinship_of(first, *each) != kinship::unrelated) involved.push_back(each);
  }
  result.message = "'" + of.name + "' has " + counted(copies, "copy", "copies") + ", and " +
                   what_victims_suffer(role, found.victims.size(), result.readers);
  if (first.was_extern)
    result.details.emplace_back("without -rdc=true, nvcc turns an extern declaration into a private copy");
  if (first.storage == storage_kind::unregistered) {
    result.details.emplace_back(
        "without -fgpu-rdc, clang gives each file its own copy of an inline variable or a variable template");
  }
  if (any(involved, [](const copy* each) { return each->is_shared(); })) {
    result.details.emplace_back(
        "the library does not join these copies, because only some of the files share the variable");
  }
  if (found.worst.level == severity::warning) result.details.emplace_back(found.worst.doubt);
  advise(result, of, involved);
  if (all(found.victims, [](const copy* each) { return each->idle_writer; }))
    result.fix = "call the function that uploads it in " + first.source + "; or " + result.fix;
  doubt_calls_through_pointers(result);
  return result;
}

// The __device__ copies that are not shared, in groups that may each be one variable.
std::vector<copy_list> unshared_groups(const variable& of, bool has_extern) {
  std::map<std::tuple<std::uint64_t, std::string_view, int, std::size_t>, copy_list> by_key;
  for (const copy& each : of.copies) {
    if (each.constant || !each.has_storage() || each.is_shared()) continue;
    const place& at = each.declaration;
    if (has_extern) {
      by_key[{each.size, "", 0, 0}].push_back(&each);
    } else {
      by_key[{each.size, base_name(at.file), at.line, each.initial}].push_back(&each);
    }
  }
  std::vector<copy_list> groups;
  groups.reserve(by_key.size());
  for (auto& [key, copies] : by_key) groups.push_back(std::move(copies));
  return groups;
}

// Machine code can hide a kernel's read of a constant, and does not tell its reads of a __device__ variable
// from its writes.
bool may_hide_a_split(const variable& of) {
  std::map<std::pair<bool, std::uint64_t>, int> written;
  for (const copy& each : of.copies) written[{each.constant, each.size}] += each.writers.empty() ? 0 : 1;
  const bool has_defined_value =
      any(of.copies, [](const copy& each) { return !each.was_extern && each.initial != 0; });
  return any(of.copies, [&](const copy& each) {
    if (!each.lacks_ptx() || each.is_shared_by_repair() || each.by_macro.is_written || each.is_open() ||
        each.idle_writer || any(each.writers, is_host))
      return false;
    const int others = written[{each.constant, each.size}] - (each.writers.empty() ? 0 : 1);
    return (others != 0 || (each.was_extern && has_defined_value)) &&
           (each.constant ? each.has_kernels && each.readers.empty() : any(each.readers, is_kernel));
  });
}

// It would be a finding, were it not that a file that is not at hand may write it.
bool waits_for_another_file(const variable& of) {
  const bool one_is_written = any(of.copies, [](const copy& each) { return !each.writers.empty(); });
  return any(of.copies, [&](const copy& each) {
    const bool is_empty = each.constant && !each.read_only && each.initial == 0;
    return each.is_exported() && !each.is_shared() && each.writers.empty() && !each.readers.empty() &&
           (one_is_written || is_empty);
  });
}

// A function that returns a reference to its static hides its callers' uses, unless it is inlined.
bool is_static_out_of_sight(const variable& of) {
  return any(of.copies, [](const copy& each) {
    return each.is_in_function() && each.initial == 0 && !each.lacks_ptx() && !each.writers.empty() &&
           !any(each.writers, is_certain);
  });
}

// A copy whose address goes out of sight is never called unwritten, though nothing shows that it is written.
bool is_excused_by_its_address(const variable& of) {
  return any(of.copies, [&](const copy& each) {
    // Without a writer, it is another variable that has its address, and kernels read it through that.
    const bool may_be_read = is_only_lent(each) || each.writers.empty() || !each.readers.empty();
    return each.upload == upload_doubt::lost_address && may_be_read && any(of.copies, [&](const copy& other) {
             return &other != &each && any(other.writers, is_host) && other.constant == each.constant &&
                    kinship_of(each, other) != kinship::unrelated;
           });
  });
}

variable_gap gap_without_ptx(const variable& of) {
  if (any(of.copies, [](const copy& each) { return each.code == module_code::old_machine_code; })) {
    return {&gaps::old_architecture, "some copies of ",
            " are never written by the host and lie in modules that have only machine code for a card older "
            "than sm_70, which cannot be read; build with PTX for a full verdict"};
  }
  if (any(of.copies, [](const copy& each) { return each.code == module_code::tile_machine_code; })) {
    return {&gaps::no_ptx, "tile kernels use copies of ",
            " that the host never writes, and machine code does not show how; build with -lineinfo for a "
            "full verdict"};
  }
  return {&gaps::no_ptx, "some copies of ",
          " are never written by the host and lie in modules without PTX, "
          "where a read can go unseen; build with PTX for a full verdict"};
}

// Where a split could go unseen, the report says so.
void add_split_gaps(const variable& of, judgement& so_far) {
  std::vector<variable_gap>& to = so_far.gaps;
  if (may_hide_a_split(of)) to.push_back(gap_without_ptx(of));
  if (waits_for_another_file(of)) {
    to.push_back(
        no_verdict(gaps::exported,
                   "-rdc exports the symbol, so a file that was not checked may write it; check the whole "
                   "linked program"));
  }
  if (is_static_out_of_sight(of)) {
    to.push_back(
        no_verdict(gaps::lent_address,
                   "each file has its own copy of this static, and kernels use it through its address; a "
                   "build without -G may tell"));
  }
  const auto misses_upload = [&](const copy& each) {
    const bool is_for_unwritten = each.constant && each.initial == 0;  // the rule of that name
    return each.upload == upload_doubt::uncalled && !is_for_unwritten && !each.is_shared_by_repair() &&
           so_far.reported.count(&each) == 0 && any(each.readers, is_certain_kernel);
  };
  if (any(of.copies, misses_upload)) {
    to.push_back({&gaps::uncalled_upload, "a kernel reads a copy of ",
                  " that only an uncalled function uploads; call it, unless the initial value is meant"});
  }
  if (of.may_lack_copies) {
    to.push_back(no_verdict(
        gaps::dropped_by_clang,
        "clang drops a static copy that its file's host code never names, and kernels there read the "
        "initial value; if a header declares it, check a build without the static, or share it"));
  }
  if (so_far.is_empty() && is_excused_by_its_address(of)) {
    to.push_back(
        no_verdict(gaps::lost_address,
                   "the address of a copy is handed on or kept in a table, and nothing shows that this copy "
                   "is written as another is; 'cuconst run' may tell"));
  }
}

void find_splits(const variable& of, judgement& so_far) {
  using declaration_key = std::tuple<std::string_view, int, std::uint64_t>;
  const auto key_of = [](const copy& each) {
    return declaration_key{each.declaration.file, each.declaration.line, each.size};
  };
  const bool has_extern = any(of.copies, [](const copy& each) { return each.was_extern; });
  std::map<written_sibling, copy_list> written_groups;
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
      const suspect_pair pair(victim, *role, written);
      const exemption* excuse = first_exemption(pair);
      if (excuse != nullptr && excuse->gives == exemption::outcome::note) notes.insert(excuse);
      const std::optional<verdict> outcome = verdict_on(pair, excuse);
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
    for (const exemption* note : notes) so_far.gaps.push_back(no_verdict(*note->cause, note->reason));
  }
  add_split_gaps(of, so_far);
  for (const auto& group : unshared_groups(of, has_extern)) find_separate_updates(of, group, so_far);
}

bool may_be_split(const variable& of) {
  const auto has_doubtful_upload = [](const copy& each) {
    return each.upload == upload_doubt::uncalled || each.upload == upload_doubt::lost_address;
  };
  return of.may_lack_copies || any(of.copies, has_doubtful_upload) || may_use_unwritten_copy(of);
}

}  // namespace

rule split_rule() {
  rule result{"split", "The host and a kernel use different copies of one variable."};
  result.suspects = may_be_split;
  result.judge_variable = find_splits;
  result.judge_launch = find_split_at_launch;
  return result;
}

}  // namespace cuconst::tool
