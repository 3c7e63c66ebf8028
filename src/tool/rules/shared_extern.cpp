// The rule `shared-extern`. Without -rdc, nvcc gives an extern declaration a private copy, but registers it
// as another file's. The runtime then refuses to look it up, and the library fails every write and read of
// the variable. Only the repair, which changes the registration, gets round that.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

bool is_hidden_extern(const copy& each) {
  return each.was_extern && each.is_shared() && !each.is_shared_by_repair();
}

bool has_hidden_extern(const variable& of) { return any(of.copies, is_hidden_extern); }

void find_shared_extern(const variable& of, judgement& so_far) {
  std::set<int> groups;
  for (const copy& hidden : of.copies) {
    if (!is_hidden_extern(hidden) || !groups.insert(hidden.by_macro.group).second) continue;
    finding result = finding_about(of.name, hidden, severity::error);
    for (const copy& each : of.copies) {
      if (!are_joined(each, hidden)) continue;
      append_if(result.writers, each.writers, is_host);
      append_if(result.readers, each.readers, is_certain);
    }
    result.message =
        "'" + of.name + "' is shared, but declared extern without -rdc, so every write and read of it fails";
    result.fix =
        "declare it static in place of extern, and remove any definition; or define it in one file "
        "and build with -rdc=true";
    result.fix_cures = can_drop_extern(of);
    if (result.writers.empty() && !any(result.readers, is_host)) {
      result.severity = severity::warning;
      result.details.emplace_back("the host is not seen to use it, though a use by its name would not show");
    }
    so_far.findings.push_back(result);
  }
}

}  // namespace

rule shared_extern_rule() {
  rule result{"shared-extern", "A shared variable is extern without -rdc, so its writes and reads fail."};
  result.suspects = has_hidden_extern;
  result.judge_variable = find_shared_extern;
  return result;
}

}  // namespace cuconst::tool
