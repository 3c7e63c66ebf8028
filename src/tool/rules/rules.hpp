// The rules, which `cuconst check` and `cuconst run` share. A rule is a row of the table in rules.cpp, with a
// function for each kind of fact that it judges. It knows nothing of files or formats. A false error costs
// more than a miss, so an error needs proof, and a doubt gives at most a warning.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "tool/rules/finding.hpp"
#include "tool/util/name_patterns.hpp"

namespace cuconst::tool {

// These apply every rule that has a function for their kind of facts.
report judge(const program_facts& facts, const name_patterns& ignored);
report judge(const run_facts& facts, const name_patterns& ignored);

// What a report says about variables that a rule could not judge. Their names stand between the two parts.
struct variable_gap {
  const gap_cause* cause;
  std::string before;
  std::string after;

  bool operator<(const variable_gap& other) const {
    return std::tie(cause->key, before, after) < std::tie(other.cause->key, other.before, other.after);
  }
};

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
  // Null where the rule does not apply. `cuconst check` calls the first two, and `cuconst run` the others.
  void (*judge_variable)(const variable&, judgement&) = nullptr;
  std::optional<finding> (*judge_bank)(const bank&) = nullptr;
  std::optional<finding> (*judge_launch)(const outdated_read&) = nullptr;
  std::optional<finding> (*judge_call)(const refused_call&) = nullptr;
};

const std::vector<rule>& all_rules();

// A finding about `subject`, placed at its declaration.
finding finding_about(const std::string& variable, const copy& subject, severity level);

// Makes an error a warning if its reads, or its writes, all depend on where a call through a pointer leads.
void doubt_calls_through_pointers(finding& what);

// split.cpp
void find_splits(const variable& of, judgement& so_far);

// split_caveats.cpp
void add_split_gaps(const variable& of, judgement& so_far);

// separate_updates.cpp, for copies in which the rules have found nothing else
void find_separate_updates(const variable& of, const std::vector<const copy*>& copies, judgement& so_far);

// shared_rules.cpp
void find_bypasses(const variable& of, judgement& so_far);
void find_kernel_writes(const variable& of, judgement& so_far);
void find_function_pointers(const variable& of, judgement& so_far);

// placeholder.cpp
void find_placeholder_mistakes(const variable& of, judgement& so_far);

// refused.cpp
std::optional<finding> find_refusal(const refused_call& call);

// small_rules.cpp
void find_unbacked(const variable& of, judgement& so_far);
void find_mismatches(const variable& of, judgement& so_far);
void find_unwritten(const variable& of, judgement& so_far);
std::optional<finding> find_full_bank(const bank& of);

// launch_rules.cpp
std::optional<finding> find_split_at_launch(const outdated_read& read);
std::optional<finding> find_stale_at_launch(const outdated_read& read);

}  // namespace cuconst::tool
