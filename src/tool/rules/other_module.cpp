// The rule `other-module` of `cuconst run`: `split`, where the program loaded one of the two modules by the
// driver API. Only the name and the size say that the variables are one, so it is a warning.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::optional<finding> find_write_to_other_module(const outdated_read& read) {
  if (!read.involves_loaded_module() || read.outdated.initial != read.newer.initial) return std::nullopt;
  finding result = finding_about(read, "was never written, while another module's was",
                                 {severity::warning, "each module has variables of its own"});
  const copy& declared = read.outdated_is_loaded_by_hand ? read.newer : read.outdated;
  result.declaration = shown_declaration(declared);
  result.location = read.outdated_loaded_at;
  result.one_line_cures = result.fix_cures = false;
  result.fix = "write it in each module whose kernels read it; or, in C++, " +
               once_shared(read.variable, declared,
                           "include <cuconst/attach.hpp>, keep auto joined = cuconst::attach(module); until "
                           "each such module is unloaded, and write the program's own variable of that name");
  return result;
}

}  // namespace

rule other_module_rule() {
  rule result{"other-module",
              "A kernel reads an unwritten variable, and one of its name was written in another module."};
  result.judge_launch = find_write_to_other_module;
  return result;
}

}  // namespace cuconst::tool
