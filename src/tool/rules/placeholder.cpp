// The rule `placeholder`: host code uses a device variable as if it were an ordinary one. facts/mistakes.cpp
// has left out the programs that do so on purpose.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

constexpr std::string_view may_be_unrelated =
    "the other file's variable may be an unrelated one of that name; host debug information (-g) tells";

// Copies that the user takes for this variable. With `kinship::unknown`, also those that only may be.
copy_list copies_like(const copy& subject, const variable& of, kinship or_else = kinship::one_variable) {
  copy_list found;
  for (const copy& each : of.copies) {
    const kinship kin = &each == &subject ? kinship::one_variable : kinship_of(subject, each);
    const bool has_its_shape = each.size == subject.size && each.constant == subject.constant;
    if (kin == kinship::one_variable || (kin == or_else && has_its_shape)) found.push_back(&each);
  }
  return found;
}

bool has_value(const copy* each) { return !is_never_written(*each) || each->initial != 0; }

// Machine code shows that a kernel uses a __device__ variable, but not how. If nothing else uses it, there
// would be no point in only writing it.
bool has_one_user(const copy& each) {
  return each.lacks_ptx() && !each.constant && each.readers.size() == 1 && each.writers.size() <= 1 &&
         is_kernel(each.readers[0]) && !each.readers[0].idle && !any(each.writers, is_host);
}

// The kernels that wait for what is stored in the placeholder of `subject`. A file that uploads its own copy
// may have been handed the value.
std::vector<party> waiting_kernels(const copy& subject, const copy_list& copies) {
  std::vector<party> kernels;
  for (const copy* each : copies) {
    if (each != &subject && !are_joined(subject, *each) && any(each->writers, is_host)) continue;
    append_if(kernels, each->readers, has_one_user(*each) ? is_kernel : is_certain_kernel);
  }
  return kernels;
}

finding finding_at(const variable& of, const copy& subject, const std::vector<party>& callers) {
  finding result = finding_about(of.name, subject, severity::warning);
  result.callers = callers;
  result.location = callers[0].at;
  return result;
}

void report_stores(const variable& of, const copy& subject, judgement& so_far) {
  finding result = finding_at(of, subject, subject.mistakes.stores);
  copy_list copies = copies_like(subject, of);
  result.readers = waiting_kernels(subject, copies);
  if (result.readers.empty()) {
    copies = copies_like(subject, of, kinship::unknown);
    result.readers = waiting_kernels(subject, copies);
    result.details.emplace_back(may_be_unrelated);
  } else if (!any(copies, has_value) && !subject.is_repaired() && !subject.is_shared()) {
    result.severity = severity::error;
  }
  // With no kernel that waits for the value, the host may just be using the placeholder as its own variable.
  if (result.readers.empty()) {
    if (subject.lacks_ptx() && any(subject.readers, is_kernel)) {
      so_far.gaps.push_back({&gaps::no_ptx, "host code assigns to the placeholder of ",
                             ", and without PTX it is not known whether a kernel waits for the value"});
    }
    return;
  }
  so_far.reported.insert(copies.begin(), copies.end());
  const std::string name = own_name(of.name);
  if (subject.mistakes.allocates) {
    result.message = "host code allocates into '" + of.name +
                     "', which sets its placeholder and not the variable on the device";
    result.fix = "allocate into a host variable, and upload that with cudaMemcpyToSymbol(" + name +
                 ", &pointer, sizeof pointer)";
  } else {
    result.message = "host code assigns to '" + of.name +
                     "', which changes its placeholder and not the variable on the device";
    result.fix = "write it with cudaMemcpyToSymbol(" + name + ", ...)";
  }
  so_far.findings.push_back(result);
}

void report_loads(const variable& of, const copy& subject, judgement& so_far) {
  // Where the variable is zero too, `unwritten` has more to say.
  if (!any(copies_like(subject, of, kinship::unknown), has_value)) return;
  finding result = finding_at(of, subject, subject.mistakes.loads);
  if (!any(copies_like(subject, of), has_value)) result.details.emplace_back(may_be_unrelated);
  result.message = "host code reads '" + of.name +
                   "' directly, which gives its placeholder and not the value on the device";
  const std::string name = own_name(of.name);
  result.fix = "keep the value in a host variable too, or read it with " +
               (subject.is_shared() ? "cuconst::get(" + name + ")"
                                    : "cudaMemcpyFromSymbol(&value, " + name + ", sizeof value)");
  so_far.findings.push_back(result);
}

void report_launches(const variable& of, const copy& subject, judgement& so_far) {
  finding result = finding_at(of, subject, subject.mistakes.launches);
  result.message =
      "a launch passes '" + of.name + "' to a kernel, which so gets the placeholder in host memory";
  result.fix = "use " + own_name(of.name) +
               " by its name in the kernel, or pass the address from cudaGetSymbolAddress";
  so_far.findings.push_back(result);
}

// CUDA's templates take the symbol by reference, so given `&gain` they pass on the address of a temporary.
void report_pointers(const variable& of, const copy& subject, judgement& so_far) {
  // Where it is split too, the macro cures both.
  if (any(so_far.findings, std::mem_fn(&finding::one_line_cures))) return;
  finding result = finding_at(of, subject, subject.mistakes.pointers);
  append_if(result.readers, subject.readers, is_certain_kernel);
  result.message = "host code passes a pointer to '" + of.name + "' as the symbol, so CUDA refuses the call";
  result.fix = "pass " + own_name(of.name) + " itself, without &; or give the pointer the type const void*";
  if (any(subject.writers, [](const party& who) { return is_host(who) && who.certain; })) {
    result.details.emplace_back("another call does write it, so this one may be meant to fail");
  } else {
    result.severity = severity::error;
    // The library looks through the pointer.
    result.fix_cures = hindrance_to_sharing(of, {&subject}, {}) == hindrance::none;
  }
  so_far.findings.push_back(result);
}

// A file that is not at hand may load or store too, and so make it a value that the host keeps on purpose.
void note_exported(const copy& subject, judgement& so_far) {
  // The rule `split` has counted an empty constant.
  const bool is_counted = subject.constant && subject.initial == 0 && subject.writers.empty();
  if (subject.mistakes.stores.empty() || is_counted || !any(subject.readers, is_kernel)) return;
  so_far.gaps.push_back({&gaps::exported, "host code assigns to the placeholder of ",
                         ", which reaches no kernel unless a file that was not checked uploads it; check the "
                         "whole linked program"});
}

void find_placeholder_mistakes(const variable& of, judgement& so_far) {
  // Each file that includes a header's faulty function makes the same mistake.
  std::set<std::pair<std::string_view, int>> seen;
  const auto is_new = [&](const std::vector<party>& callers) {
    return !callers.empty() && seen.emplace(callers[0].at.file, callers[0].at.line).second;
  };
  for (const copy& each : of.copies) {
    if (is_new(each.mistakes.pointers)) report_pointers(of, each, so_far);
    if (each.is_exported()) {
      note_exported(each, so_far);
      continue;
    }
    if (is_new(each.mistakes.stores)) report_stores(of, each, so_far);
    if (is_new(each.mistakes.loads)) report_loads(of, each, so_far);
    if (is_new(each.mistakes.launches)) report_launches(of, each, so_far);
  }
}

bool has_mistakes(const variable& of) {
  return any(of.copies, [](const copy& each) {
    const placeholder_mistakes& made = each.mistakes;
    return !made.stores.empty() || !made.loads.empty() || !made.launches.empty() || !made.pointers.empty();
  });
}

}  // namespace

rule placeholder_rule() {
  rule result{"placeholder",
              "Host code reads, assigns or allocates into a device variable directly, or passes its address "
              "as the symbol."};
  result.suspects = has_mistakes;
  result.judge_variable = find_placeholder_mistakes;
  return result;
}

}  // namespace cuconst::tool
