// The rule `bypass`. In a file that is linked with cuconst, every write to a shared copy reaches them all.
// That leaves two ways round: a library that was not so linked makes the write, or the copy's file lacks the
// macro.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool is_unwrapped(const party& who) { return !who.unwrapped_file.empty(); }
bool is_bypass(const party& who) { return who.certain && is_unwrapped(who); }
bool is_upload(const party& who) { return who.certain && is_host(who); }

void report_bypass(finding result, const std::string& outcome, judgement& so_far) {
  const std::string& file = result.writers[0].unwrapped_file;
  result.message = "'" + result.variable + "' is shared, but " + std::string(base_name(file)) +
                   " writes it and is not linked with cuconst, so " + outcome;
  result.fix = bypass_cure(file);
  doubt_calls_through_pointers(result);
  so_far.findings.push_back(std::move(result));
}

// Files that each hand their own copy to such a library are right.
void find_unwrapped_write(const variable& of, const copy_list& group, judgement& so_far) {
  finding result = finding_about(of.name, *group[0], severity::error);
  bool may_hide_a_read = false;
  bool host_reads_another = false;
  for (const copy* each : group) {
    append_if(result.writers, each->writers, is_bypass);
    if (any(each->writers, is_unwrapped)) continue;
    append_if(result.readers, each->readers, is_certain_kernel);
    may_hide_a_read |= each->lacks_ptx() && each->has_kernels;
    host_reads_another |= any(each->readers, is_host);
  }
  if (result.writers.empty()) return;
  if (!result.readers.empty()) {
    report_bypass(result, "the write reaches at most one copy of " + std::to_string(group.size()), so_far);
  } else if (may_hide_a_read) {
    so_far.gaps.push_back(
        {&gaps::no_ptx, "a write to ",
         " bypasses the library, and without PTX it does not show whether another file reads it"});
  } else if (host_reads_another) {
    so_far.gaps.push_back({&gaps::host_reads_one, "a write to ",
                           " bypasses the library and reaches one copy, and the host reads another"});
  }
}

// A file with no device code has a placeholder but no copy, and only the wrappers know that placeholder.
void find_unwrapped_write_without_copy(const variable& of, const copy& host_file, judgement& so_far) {
  // Under -rdc the loader may bind the name to another file's placeholder, which CUDA does know.
  if (any(of.copies, [](const copy& each) { return each.is_exported() && each.has_storage(); })) return;
  finding result = finding_about(of.name, host_file, severity::error);
  append_if(result.writers, host_file.writers,
            [](const party& who) { return is_bypass(who) && who.route == host_route::symbol; });
  if (!result.writers.empty())
    report_bypass(result, "CUDA refuses the symbol of a file with no copy", so_far);
}

// If nothing writes the shared copies, this is a `split`.
void find_write_without_macro(const variable& of, const copy& lone, judgement& so_far) {
  finding result = finding_about(of.name, lone, severity::error);
  append_if(result.writers, lone.writers, is_upload);
  const bool is_read = !lone.readers.empty() || lone.is_open() || (lone.lacks_ptx() && lone.has_kernels);
  bool is_proven_kin = false;
  copy_list involved;
  for (const copy& each : of.copies) {
    if (!each.by_macro.is_written || each.size != lone.size || each.constant != lone.constant) continue;
    const kinship kin = kinship_of(lone, each);
    if (kin == kinship::unrelated || (kin == kinship::unknown && is_read)) continue;
    append_if(result.readers, each.readers, is_certain_kernel);
    involved.push_back(&each);
    is_proven_kin |= kin == kinship::one_variable;
  }
  if (result.writers.empty() || result.readers.empty()) return;
  result.message = "'" + of.name + "' is shared, but " + lone.source +
                   " lacks the macro, so its write reaches only its own copy";
  if (is_read || !is_proven_kin) {
    result.severity = severity::warning;
    result.details.emplace_back(
        is_read ? "that copy is read too, so the file may keep its own on purpose"
                : "that copy may be an unrelated variable; host debug information (-g) tells");
  }
  involved.push_back(&lone);
  advise(result, of, involved);
  doubt_calls_through_pointers(result);
  so_far.findings.push_back(result);
}

bool is_written_without_macro(const copy& each) { return !each.is_shared() && any(each.writers, is_upload); }

// The device address that a file with no copy gets is that of any one.
bool may_be_written_past_wrappers(const copy& each) {
  return each.by_macro.is_lent || any(each.writers, [&](const party& who) {
           return is_unwrapped(who) && (!who.certain || !each.has_storage());
         });
}

void find_bypasses(const variable& of, judgement& so_far) {
  const std::size_t earlier = so_far.findings.size();
  const std::vector<copy_list> groups = joined_groups(of);
  for (const copy_list& group : groups) find_unwrapped_write(of, group, so_far);
  for (const copy& each : of.copies) {
    if (each.is_shared() && !each.has_storage()) find_unwrapped_write_without_copy(of, each, so_far);
    if (earlier == 0 && is_written_without_macro(each)) find_write_without_macro(of, each, so_far);
  }
  if (so_far.findings.size() != earlier || groups.empty() || !any(of.copies, may_be_written_past_wrappers))
    return;
  so_far.gaps.push_back(
      no_verdict(gaps::lent_address,
                 "the address of a shared variable is handed on, and a write through it by a kernel, or by a "
                 "file that is not linked with cuconst, would reach one copy"));
}

bool may_be_bypassed(const variable& of) {
  const auto is_suspect_copy = [](const copy& each) {
    return each.by_macro.is_lent || any(each.writers, is_unwrapped) || is_written_without_macro(each);
  };
  return any(of.copies, std::mem_fn(&copy::is_shared)) && any(of.copies, is_suspect_copy);
}

}  // namespace

rule bypass_rule() {
  rule result{"bypass", "A write to a shared variable bypasses the library, and reaches one copy."};
  result.suspects = may_be_bypassed;
  result.judge_variable = find_bypasses;
  return result;
}

}  // namespace cuconst::tool
