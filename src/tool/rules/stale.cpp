// The rule `stale` of `cuconst run`: a copy that was once written has missed a later write to a sibling.
// observer/siblings.hpp tells how that is seen. Files may keep different values on purpose, so it is a
// warning.
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::optional<finding> find_stale_at_launch(const outdated_read& read) {
  if (read.cause != lag_cause::missed_write || kinship_of(read.outdated, read.newer) == kinship::unrelated)
    return std::nullopt;
  const verdict weight{severity::warning, "the two copies held the same bytes before that write"};
  return finding_about(read, "missed a later write", weight);
}

}  // namespace

rule stale_rule() {
  rule result{"stale", "A kernel reads a copy that missed a later write to another copy."};
  result.judge_launch = find_stale_at_launch;
  return result;
}

}  // namespace cuconst::tool
