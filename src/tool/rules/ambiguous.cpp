// The rule `ambiguous`. Where the library cannot tell whether two macros mean one variable, it fails every
// write and read of it. names/identity.hpp says when that is.
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

bool is_doubted(const copy& each) { return !each.by_macro.doubt.empty(); }
bool has_doubted_copy(const variable& of) { return any(of.copies, is_doubted); }

void find_ambiguity(const variable& of, judgement& so_far) {
  std::set<int> groups;
  for (const copy& doubted : of.copies) {
    if (!is_doubted(doubted) || !groups.insert(doubted.by_macro.group).second) continue;
    finding result = finding_about(of.name, doubted, severity::error);
    for (const copy& each : of.copies) {
      if (!are_joined(each, doubted)) continue;
      append_if(result.writers, each.writers, is_host);
      append_if(result.readers, each.readers, is_certain);
      so_far.reported.insert(&each);
    }
    // The library's own words have both places, and then the cure.
    const std::string& words = doubted.by_macro.doubt;
    const std::size_t cure = words.rfind("; ");
    result.message = words.substr(0, cure) + ", so every write and read of it fails";
    result.fix = words.substr(cure + 2);
    result.location = doubted.by_macro.at;
    if (result.writers.empty() && !any(result.readers, is_host)) {
      result.severity = severity::warning;
      result.details.emplace_back("the host is not seen to use it, though a use by its name would not show");
    }
    so_far.findings.push_back(result);
  }
}

}  // namespace

rule ambiguous_rule() {
  rule result{"ambiguous", "Two macros may or may not mean one variable, so its writes and reads fail."};
  result.suspects = has_doubted_copy;
  result.judge_variable = find_ambiguity;
  return result;
}

}  // namespace cuconst::tool
