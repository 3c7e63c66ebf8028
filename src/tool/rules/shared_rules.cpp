// The rules for copies that the library joins. It takes a write through it to all of them, so what is left to
// go wrong is a write that does not go through it, and a value that is good in one file only.
#include <map>

#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

using joined_copies = std::vector<const copy*>;

std::vector<joined_copies> groups_in(const variable& of) {
  std::map<int, joined_copies> by_number;
  for (const copy& each : of.copies) {
    if (each.is_shared() && each.has_storage()) by_number[each.by_macro.group].push_back(&each);
  }
  std::vector<joined_copies> groups;
  for (auto& [number, copies] : by_number) {
    if (copies.size() > 1) groups.push_back(std::move(copies));
  }
  return groups;
}

bool is_bypass(const party& who) { return who.certain && stays_in_one_copy(who); }
bool is_own_read(const party& who) { return is_host(who) && who.route != host_route::library; }

// The repair passes on every write that is seen here, except that of a graph node.
bool bypasses(const copy& each) {
  return any(each.writers, [&](const party& who) {
    return is_bypass(who) && (!each.is_shared_by_repair() || who.route == host_route::graph_node);
  });
}

variable_gap lent_address() {
  return {&gaps::lent_address, "no verdict on ",
          ": the device address of a shared variable is handed on, and a write through it would reach one "
          "copy; 'cuconst run' can tell"};
}

void find_bypass(const variable& of, const joined_copies& group, judgement& so_far) {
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
      host_reads_another |= any(each->readers, is_own_read);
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
  } else if (any(host_file.writers, is_by_address) && !groups_in(of).empty()) {
    so_far.gaps.push_back(lent_address());
  }
}

// Machine code shows that a kernel uses a __device__ variable, but not whether it writes it.
bool may_hide_a_kernel_write(const joined_copies& group, bool reads_all) {
  const auto hides_writes = [](const copy* each) {
    return each->lacks_ptx() && any(each->writers, is_kernel);
  };
  const auto is_read_elsewhere = [&](const copy* each) {
    return !hides_writes(each) &&
           (any(each->readers, is_kernel) ||
            (any(each->readers, is_own_read) && !reads_all && !each->is_shared_by_repair()));
  };
  const auto hiding = std::count_if(group.begin(), group.end(), hides_writes);
  return hiding > 1 || (hiding == 1 && any(group, is_read_elsewhere));
}

// Kernels that each update their own file's copy are right, as long as the host then reads them all.
void find_kernel_write(const variable& of, const joined_copies& group, judgement& so_far) {
  const sharing& by_macro = group[0]->by_macro;
  const bool reads_all = by_macro.is_read == answer::yes;
  finding result = finding_about(of.name, *group[0], severity::error);
  bool one_is_never_read_back = false;
  for (const copy* each : group) {
    append_if(result.writers, each->writers, is_certain_kernel);
    one_is_never_read_back |= any(each->writers, is_certain_kernel) && !any(each->readers, is_own_read);
  }
  for (const copy* each : group) {
    if (!any(each->writers, is_kernel) && !each->is_open())
      append_if(result.readers, each->readers, is_certain_kernel);
    if (one_is_never_read_back && !reads_all && !each->is_shared_by_repair())
      append_if(result.readers, each->readers, is_own_read);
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
    so_far.gaps.push_back({&gaps::unseen_reduce, "no verdict on ",
                           ": a kernel writes one copy and another is read, which is right only if the "
                           "host calls cuconst::reduce; an unstripped build may tell"});
    return;
  }
  if (by_macro.is_written && !reads_any_copy && (reads_all || !one_is_never_read_back)) {
    if (is_passed_on) return;
    so_far.gaps.push_back({&gaps::kernel_updates, "no verdict on ",
                           ": a kernel writes one copy and another file's kernel reads another, which is "
                           "right only if the host reads the value and writes it back in between"});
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

// The address was most likely read back from the file that writes it, so only that file's kernels can use it.
void find_function_pointer(const variable& of, const joined_copies& group, judgement& so_far) {
  if (!any(group, [](const copy* each) { return each->holds_code == answer::yes; }) ||
      !group[0]->by_macro.is_written)
    return;
  finding result = finding_about(of.name, *group[0], severity::warning);
  const copy* writer = nullptr;
  for (const copy* each : group) {
    append_if(result.writers, each->writers, is_host);
    if (writer == nullptr && !result.writers.empty()) writer = each;
  }
  if (writer == nullptr) {
    // A file with no device code writes it, so the address may come from any one reader's file.
    const auto first = std::find_if(group.begin(), group.end(),
                                    [](const copy* each) { return any(each->readers, is_certain_kernel); });
    if (first == group.end()) return;
    writer = *first;
  }
  for (const copy* each : group) {
    const bool is_linked_with = each->is_device_linked() && writer->is_device_linked() &&
                                (each->binary == writer->binary || ends_with(each->binary, ".o"));
    if (each != writer && !is_linked_with) append_if(result.readers, each->readers, is_certain_kernel);
  }
  if (result.readers.empty()) return;
  result.message = "the shared '" + of.name +
                   "' points to a function, and a device function's address means nothing in another file";
  result.fix = "share an index into a table of functions instead, or build with -rdc=true";
  so_far.findings.push_back(result);
}

}  // namespace

void find_bypasses(const variable& of, judgement& so_far) {
  for (const joined_copies& group : groups_in(of)) find_bypass(of, group, so_far);
  for (const copy& each : of.copies) {
    if (each.is_shared() && !each.has_storage()) find_bypass_without_copy(of, each, so_far);
  }
  const auto doubted = std::find_if(of.copies.begin(), of.copies.end(),
                                    [](const copy& each) { return !each.by_macro.doubt.empty(); });
  if (doubted != of.copies.end() && so_far.findings.empty()) {
    so_far.gaps.push_back({&gaps::doubtful_join, "no verdict on ", ": " + doubted->by_macro.doubt});
  }
}

void find_kernel_writes(const variable& of, judgement& so_far) {
  for (const joined_copies& group : groups_in(of)) find_kernel_write(of, group, so_far);
}

void find_function_pointers(const variable& of, judgement& so_far) {
  for (const joined_copies& group : groups_in(of)) find_function_pointer(of, group, so_far);
}

}  // namespace cuconst::tool
