// The rule `bypass`. The library takes a write to every copy that it joins, but only if the write goes
// through it.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

bool is_bypass(const party& who) { return who.certain && stays_in_one_copy(who); }

// The repair passes on every write that is seen here, except that of a graph node.
bool bypasses(const copy& each) {
  return any(each.writers, [&](const party& who) {
    return is_bypass(who) && (!each.is_shared_by_repair() || who.route == host_route::graph_node);
  });
}

variable_gap lent_address() {
  return no_verdict(
      gaps::lent_address,
      "the device address of a shared variable is handed on, and a write through it would reach one "
      "copy; 'cuconst run' can tell");
}

void find_bypass(const variable& of, const copy_list& group, judgement& so_far) {
  finding result = finding_about(of.name, *group[0], severity::error);
  bool is_lent = false;
  bool may_hide_a_read = false;
  bool host_reads_another = false;
  for (const copy* each : group) {
    if (bypasses(*each)) append_if(result.writers, each->writers, is_bypass);
    if (any(each->writers, stays_in_one_copy)) {
      is_lent |= !each->is_shared_by_repair();
    } else {
      append_if(result.readers, each->readers, is_certain_kernel);
      may_hide_a_read |= each->lacks_ptx() && each->has_kernels;
      host_reads_another |= any(each->readers, is_own_use);
    }
  }
  if (result.readers.empty()) {
    if (!result.writers.empty() && may_hide_a_read) {
      so_far.gaps.push_back(
          {&gaps::no_ptx, "a write to ",
           " bypasses the library, and without PTX it does not show whether another file reads it"});
    } else if (!result.writers.empty() && host_reads_another) {
      so_far.gaps.push_back({&gaps::host_reads_one, "a write to ",
                             " bypasses the library and reaches one copy, and the host reads another"});
    }
  } else if (!result.writers.empty()) {
    result.message = "'" + of.name +
                     "' is shared, but a write bypasses the library and reaches one copy of " +
                     std::to_string(group.size());
    result.fix = bypass_cure(of.name, result.writers[0]);
    doubt_calls_through_pointers(result);
    so_far.findings.push_back(result);
  } else if (is_lent) {
    so_far.gaps.push_back(lent_address());
  }
}

// A file with no device code has a placeholder but no copy. CUDA refuses that placeholder, and the device
// address that the library gives for it is that of any one copy.
void find_bypass_without_copy(const variable& of, const copy& host_file, judgement& so_far) {
  // Under -rdc the loader may bind the name to another file's placeholder, which CUDA does know.
  if (host_file.is_repaired() ||
      any(of.copies, [](const copy& each) { return each.is_exported() && each.has_storage(); }))
    return;
  const auto is_by_address = [](const party& who) { return who.route == host_route::device_address; };
  finding result = finding_about(of.name, host_file, severity::error);
  append_if(result.writers, host_file.writers,
            [&](const party& who) { return is_bypass(who) && !is_by_address(who); });
  if (!result.writers.empty()) {
    result.message = "'" + of.name +
                     "' is shared, but a write bypasses the library in a file that has no copy, so CUDA "
                     "refuses it";
    result.fix = bypass_cure(of.name, result.writers[0]);
    so_far.findings.push_back(result);
  } else if (any(host_file.writers, is_by_address) && !joined_groups(of).empty()) {
    so_far.gaps.push_back(lent_address());
  }
}

void find_bypasses(const variable& of, judgement& so_far) {
  for (const copy_list& group : joined_groups(of)) find_bypass(of, group, so_far);
  for (const copy& each : of.copies) {
    if (each.is_shared() && !each.has_storage()) find_bypass_without_copy(of, each, so_far);
  }
  const auto doubted = std::find_if(of.copies.begin(), of.copies.end(),
                                    [](const copy& each) { return !each.by_macro.doubt.empty(); });
  if (doubted != of.copies.end() && so_far.findings.empty()) {
    so_far.gaps.push_back(no_verdict(gaps::doubtful_join, doubted->by_macro.doubt));
  }
}

bool may_be_bypassed(const variable& of) {
  const auto is_suspect_copy = [](const copy& each) {
    return each.is_shared() && (any(each.writers, stays_in_one_copy) || !each.by_macro.doubt.empty());
  };
  return of.copies.size() > 1 && any(of.copies, is_suspect_copy);
}

}  // namespace

rule bypass_rule() {
  rule result{"bypass", "A write to a shared variable bypasses the library, and reaches one copy."};
  result.suspects = may_be_bypassed;
  result.judge_variable = find_bypasses;
  return result;
}

}  // namespace cuconst::tool
