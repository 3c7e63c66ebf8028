// The rule `kernel-write`. Sharing joins what the host writes. What a kernel writes stays in its own file's
// copy, where no other file's kernel sees it. CUDA's reads find that copy, unless there are several.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

// What the host and the kernels do with one group of copies.
struct group_uses {
  group_uses(const variable& of, const copy_list& group) {
    for (const copy* each : group) {
      append_if(kernel_writes, each->writers, is_certain_kernel);
      changed_copies += any(each->writers, is_certain_kernel) ? 1 : 0;
      if (!any(each->writers, is_kernel) && !each->is_open())
        append_if(other_kernels, each->readers, is_certain_kernel);
    }
    for (const copy& each : of.copies) {
      if (!are_joined(each, *group[0])) continue;
      append_if(cuda_reads, each.readers, is_cuda_call);
      is_passed_on |= each.by_macro.is_passed_on;
    }
  }

  std::vector<party> kernel_writes;
  std::vector<party> other_kernels;  // that read a copy which no kernel writes
  std::vector<party> cuda_reads;
  int changed_copies = 0;
  bool is_passed_on = false;
};

// Machine code shows that a kernel uses a __device__ variable, but not whether it writes it.
bool may_hide_a_kernel_write(const copy_list& group) {
  const auto hides_writes = [](const copy* each) {
    return each->lacks_ptx() && any(each->writers, is_kernel);
  };
  const auto is_read_elsewhere = [&](const copy* each) {
    return !hides_writes(each) && any(each->readers, is_kernel);
  };
  const auto hiding = count_if(group, hides_writes);
  return hiding > 1 || (hiding == 1 && any(group, is_read_elsewhere));
}

std::string read_with_reduce(const variable& of) {
  return "read it with cuconst::reduce(" + own_name(of.name) + ", ...)";
}

void judge_other_kernels(const variable& of, const copy_list& group, const group_uses& uses,
                         judgement& so_far) {
  const sharing& by_macro = group[0]->by_macro;
  if (uses.is_passed_on) return;
  if (by_macro.is_read == answer::maybe) {
    return so_far.gaps.push_back(
        no_verdict(gaps::unseen_reduce,
                   "a kernel writes one copy and another is read, which is right only if the "
                   "host calls cuconst::reduce; an unstripped build may tell"));
  }
  if (by_macro.is_written && (by_macro.is_read == answer::yes || !uses.cuda_reads.empty())) {
    return so_far.gaps.push_back(
        no_verdict(gaps::kernel_updates,
                   "a kernel writes one copy and another file's kernel reads another, which is "
                   "right only if the host reads the value and writes it back in between"));
  }
  finding result =
      finding_about(of.name, *group[0], by_macro.is_written ? severity::warning : severity::error);
  result.writers = uses.kernel_writes;
  result.readers = uses.other_kernels;
  result.message =
      "a kernel writes one copy of the shared '" + of.name + "', and a kernel of another file reads another";
  if (by_macro.is_written)
    result.details.emplace_back("the host writes it too, and the reader may only want that value");
  result.fix =
      read_with_reduce(of) + " and write the result back between the two launches; or " + rdc_cure_for(group);
  doubt_calls_through_pointers(result);
  so_far.findings.push_back(result);
}

finding describe_unclear_read(const variable& of, const copy_list& group, const group_uses& uses) {
  finding result = finding_about(of.name, *group[0], severity::warning);
  result.writers = uses.kernel_writes;
  result.readers = uses.cuda_reads;
  result.message = "kernels write " + std::to_string(uses.changed_copies) + " copies of the shared '" +
                   of.name + "', and the host's read fails if more than one has changed";
  result.details.emplace_back("it is right if only one file's kernels change it between a write and a read");
  result.fix = read_with_reduce(of) + "; or " + rdc_cure_for(group);
  doubt_calls_through_pointers(result);
  return result;
}

void find_kernel_write(const variable& of, const copy_list& group, judgement& so_far) {
  const group_uses uses(of, group);
  const sharing& by_macro = group[0]->by_macro;
  if (uses.changed_copies > 1 && !uses.cuda_reads.empty())
    so_far.findings.push_back(describe_unclear_read(of, group, uses));
  if (uses.changed_copies != 0 && !uses.other_kernels.empty())
    return judge_other_kernels(of, group, uses, so_far);
  if (!(by_macro.is_read == answer::yes && by_macro.is_written) && may_hide_a_kernel_write(group)) {
    so_far.gaps.push_back({&gaps::no_ptx, "without PTX it does not show whether kernels write ",
                           ", which would reach one copy"});
  }
  if (uses.cuda_reads.empty()) find_separate_updates(of, group, so_far);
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
