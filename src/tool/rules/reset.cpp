// The rule `reset` of `cuconst run`: a constant's value ended with its context, and was not written again. A
// program may reset the device to get the initial values back, so it is a warning.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::optional<finding> find_value_lost_in_reset(const endangered_read& read) {
  if (read.kind != hazard::form::reset) return std::nullopt;
  finding result = finding_about(read, severity::warning, "now", "before the reset");
  result.message = read.reader.kernel + " reads '" + read.variable + "', whose value was lost in a reset";
  if (read.other && !read.other->at.file.empty()) {
    result.location = read.other->at;
    result.details.push_back("the device was reset, or its context destroyed, at " +
                             line_or(*read.other, ""));
  }
  result.fix = "write it again after the reset";
  if (read.is_loaded_by_hand) return result;
  result.fix += "; or, if it holds no device pointer, " +
                once_shared(read.variable, read.subject,
                            "call cuconst::restore(), from <cuconst/cuconst.hpp>, after the reset");
  return result;
}

}  // namespace

rule reset_rule() {
  rule result{"reset", "A kernel reads a constant whose value was lost in a reset."};
  result.judge_hazard = find_value_lost_in_reset;
  return result;
}

}  // namespace cuconst::tool
