// The rule `unbacked`. Under -rdc the device linker drops the bytes of a constant that it takes for unused,
// and can be wrong about that. The symbol stays, and points past the end of its section.
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

bool has_unbacked_copy(const variable& of) {
  return any(of.copies, [&](const copy& each) { return !each.is_backed(); });
}

void find_unbacked(const variable& of, judgement& so_far) {
  const auto is_lost = [](const copy& each) {
    return !each.is_backed() && (any(each.readers, is_certain) || any(each.writers, is_certain));
  };
  for (const copy_list& copies : by_declaration(of, is_lost)) {
    finding result = finding_about(of.name, *copies[0], severity::error);
    result.message = "'" + of.name +
                     "' lies outside its section after the device link, "
                     "so kernels read zeros and writes fail";
    for (const copy* each : copies) {
      append_if(result.writers, each->writers, is_certain);
      append_if(result.readers, each->readers, is_certain);
    }
    result.fix = "link with -Xnvlink --ignore-host-info";
    so_far.findings.push_back(result);
  }
}

}  // namespace

rule unbacked_rule() {
  rule result{"unbacked", "A variable that is in use lies outside its section after the device link."};
  result.suspects = has_unbacked_copy;
  result.judge_variable = find_unbacked;
  return result;
}

}  // namespace cuconst::tool
