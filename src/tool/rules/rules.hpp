// The rules, which `cuconst check` and `cuconst run` share. A rule is one file, named for it, that reads
// facts and gives findings, each with its severity and its advice. It knows nothing of files or formats. A
// false error costs more than a miss, so an error needs proof, and a doubt gives at most a warning.
#pragma once

#include <set>
#include <vector>

#include "tool/rules/finding.hpp"
#include "tool/util/name_patterns.hpp"

namespace cuconst::tool {

// A gap in the verdict on a variable. In the note, the names of all such variables stand between the two
// parts.
struct variable_gap {
  const gap_cause* cause;
  std::string before;
  std::string after;
};

inline variable_gap no_verdict(const gap_cause& cause, std::string_view why) {
  return {&cause, "no verdict on ", ": " + std::string(why)};
}

// What the rules have made of one variable so far.
struct judgement {
  std::vector<finding> findings;
  std::set<const copy*> reported;  // so that a later rule does not report one fault again
  std::vector<variable_gap> gaps;

  bool is_empty() const { return findings.empty() && gaps.empty(); }
};

struct rule {
  std::string_view name;
  std::string_view meaning;

  // The rest are null where the rule does not apply. These are for `cuconst check`. A rule that judges
  // variables must also say which it suspects, as suspicion.cpp explains.
  bool (*suspects)(const variable&) = nullptr;
  void (*judge_variable)(const variable&, judgement&) = nullptr;
  std::optional<finding> (*judge_bank)(const bank&) = nullptr;
  std::optional<finding> (*judge_object)(const repeated_object&) = nullptr;
  // These are for `cuconst run`.
  std::optional<finding> (*judge_launch)(const outdated_read&) = nullptr;
  std::optional<finding> (*judge_hazard)(const endangered_read&) = nullptr;
  std::optional<finding> (*judge_call)(const refused_call&) = nullptr;
};

// rules.cpp. Each `judge` applies every rule that has a function for its kind of facts.
const std::vector<rule>& all_rules();
report judge(const program_facts& facts, const name_patterns& ignored);
report judge(const run_facts& facts, const name_patterns& ignored);
// Adds the note that `check` has for `facts.written_by_hand`. `fix` has more to say of those.
void note_written_by_hand(const program_facts& facts, const name_patterns& ignored, report& to);

// fix_command.cpp: if `cuconst fix` can cure some of the findings, these set the report's `fix_command`.
void offer_fix_command(const std::vector<std::string>& checked, const name_patterns& ignored, report& to);
void offer_fix_command_for_run(const name_patterns& ignored, report& to);

// suspicion.cpp. The first is the filter for `gather`, and the second what `split` and `unwritten` suspect.
bool is_suspect(const variable& of);
bool may_use_unwritten_copy(const variable& of);

// separate_updates.cpp: for `split` and `kernel-write`, in copies where they have found nothing else.
void find_separate_updates(const variable& of, const copy_list& copies, judgement& so_far);

}  // namespace cuconst::tool
