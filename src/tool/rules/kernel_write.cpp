// The rule `kernel-write`. Sharing joins what the host writes. What a kernel writes stays in its own file's
// copy.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

// Machine code shows that a kernel uses a __device__ variable, but not whether it writes it.
bool may_hide_a_kernel_write(const copy_list& group, bool reads_all) {
  const auto hides_writes = [](const copy* each) {
    return each->lacks_ptx() && any(each->writers, is_kernel);
  };
  const auto is_read_elsewhere = [&](const copy* each) {
    return !hides_writes(each) &&
           (any(each->readers, is_kernel) ||
            (any(each->readers, is_own_use) && !reads_all && !each->is_shared_by_repair()));
  };
  const auto hiding = count_if(group, hides_writes);
  return hiding > 1 || (hiding == 1 && any(group, is_read_elsewhere));
}

// Kernels that each update their own file's copy are right, as long as the host then reads them all.
void find_kernel_write(const variable& of, const copy_list& group, judgement& so_far) {
  const sharing& by_macro = group[0]->by_macro;
  const bool reads_all = by_macro.is_read == answer::yes;
  finding result = finding_about(of.name, *group[0], severity::error);
  bool one_is_never_read_back = false;
  for (const copy* each : group) {
    append_if(result.writers, each->writers, is_certain_kernel);
    one_is_never_read_back |= any(each->writers, is_certain_kernel) && !any(each->readers, is_own_use);
  }
  for (const copy* each : group) {
    if (!any(each->writers, is_kernel) && !each->is_open())
      append_if(result.readers, each->readers, is_certain_kernel);
    if (one_is_never_read_back && !reads_all && !each->is_shared_by_repair())
      append_if(result.readers, each->readers, is_own_use);
  }
  const bool is_passed_on = any(of.copies, [](const copy& each) { return each.by_macro.is_passed_on; });
  bool reads_any_copy = false;
  for (const copy& each : of.copies) {
    if (!each.by_macro.is_read_as_one || !are_joined(each, *group[0]) || is_passed_on) continue;
    append_if(result.readers, each.readers, is_host);
    reads_any_copy = true;
  }
  if (result.writers.empty() || result.readers.empty()) {
    if (!(reads_all && by_macro.is_written) && may_hide_a_kernel_write(group, reads_all)) {
      so_far.gaps.push_back({&gaps::no_ptx, "without PTX it does not show whether kernels write ",
                             ", which would reach one copy"});
    }
    return find_separate_updates(of, group, so_far);
  }
  if (by_macro.is_read == answer::maybe) {
    so_far.gaps.push_back(
        no_verdict(gaps::unseen_reduce,
                   "a kernel writes one copy and another is read, which is right only if the "
                   "host calls cuconst::reduce; an unstripped build may tell"));
    return;
  }
  if (by_macro.is_written && !reads_any_copy && (reads_all || !one_is_never_read_back)) {
    if (is_passed_on) return;
    so_far.gaps.push_back(
        no_verdict(gaps::kernel_updates,
                   "a kernel writes one copy and another file's kernel reads another, which is "
                   "right only if the host reads the value and writes it back in between"));
    return;
  }
  const bool by_kernel = any(result.readers, is_kernel);
  result.message = "a kernel writes one copy of the shared '" + of.name + "', and " +
                   (by_kernel ? "a kernel of another file" : "the host") + " reads another";
  if (reads_any_copy && !by_kernel) {
    result.severity = severity::warning;
    result.details.emplace_back("in a file with no device code, cudaMemcpyFromSymbol reads any one copy");
  } else if (by_macro.is_written) {
    result.severity = severity::warning;
    result.details.emplace_back("the host writes it too, and the reader may only want that value");
  }
  const std::string reduce = "read it with cuconst::reduce(" + own_name(of.name) + ", ...)";
  result.fix = (by_kernel ? reduce + " and write the result back between the two launches" : reduce) +
               "; or " + std::string(rdc_cure);
  doubt_calls_through_pointers(result);
  so_far.findings.push_back(result);
}

void find_kernel_writes(const variable& of, judgement& so_far) {
  for (const copy_list& group : joined_groups(of)) find_kernel_write(of, group, so_far);
}

bool is_shared_device_variable(const variable& of) {
  const auto is_suspect_copy = [](const copy& each) {
    return each.is_shared() && each.has_storage() && !each.constant;
  };
  return of.copies.size() > 1 && any(of.copies, is_suspect_copy);
}

}  // namespace

rule kernel_write_rule() {
  rule result{"kernel-write", "A kernel writes one copy of a shared variable, and another is read."};
  result.suspects = is_shared_device_variable;
  result.judge_variable = find_kernel_writes;
  return result;
}

}  // namespace cuconst::tool
