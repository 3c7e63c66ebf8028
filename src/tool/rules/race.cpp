// The rule `race` of `cuconst run`. observer/races.hpp tells how its three forms are seen.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::string cure_for_race(const endangered_read& read) {
  const std::string by_hand =
      read.kind == hazard::form::race_between_calls
          ? "keep one mutex locked from each write until its kernels have finished"
          : "order the streams with events, so that each write comes after the kernels that need the old "
            "value, and before those that need the new one";
  std::string cure = "pass the value as a kernel parameter; or " + by_hand;
  if (read.is_loaded_by_hand) return cure;
  return cure + "; or " +
         once_shared(
             read.variable, read.subject,
             "make each write with auto held = cuconst::hold(" + own_name(read.variable) +
                 ", value, stream); from <cuconst/cuconst.hpp>, and launch on that stream while it lives");
}

std::optional<finding> find_race(const endangered_read& read) {
  const bool is_with_launch = read.kind == hazard::form::race_with_launch;
  const bool is_between_calls = read.kind == hazard::form::race_between_calls;
  if (!is_with_launch && !is_between_calls && read.kind != hazard::form::race_between_writes)
    return std::nullopt;
  const std::string own = read.other ? "after " + line_or(*read.other, "one write") : "before";
  const std::string rival = "after " + line_or(read.writer, read.other ? "the other" : "the write");
  // A thread may mean to use whatever another has written since.
  const severity level = read.reader.certain && !is_between_calls ? severity::error : severity::warning;
  finding result = finding_about(read, level, own,
                                 rival + (own != rival       ? ""
                                          : is_between_calls ? " on the other thread"
                                                             : " on the other stream"));
  if (read.other) result.writers.push_back(*read.other);
  result.message =
      read.reader.kernel + " reads '" + read.variable + "', which " +
      (is_with_launch     ? "another stream writes with different bytes, and nothing orders the two"
       : is_between_calls ? "another thread overwrote between this thread's write and its launch"
                          : "two streams write with different bytes, and nothing orders the two");
  if (!read.reader.certain)
    result.details.emplace_back("the device code does not show that the kernel reads the bytes that differ");
  result.fix = cure_for_race(read);
  return result;
}

}  // namespace

rule race_rule() {
  rule result{"race", "A kernel reads a constant that another stream or thread writes, in no order."};
  result.judge_hazard = find_race;
  return result;
}

}  // namespace cuconst::tool
