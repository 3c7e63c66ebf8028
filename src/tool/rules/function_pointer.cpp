// The rule `function-pointer`. Each module has its own code, so a device function's address is good in one
// file only, and sharing would take it to the others. The library sees a plain pointer or an array of them in
// the type, and fails its writes. One inside a struct shows only in debug information, and is written.
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool are_one_module(const copy& one, const copy& other) {
  return one.is_device_linked() && other.is_device_linked() &&
         (one.binary == other.binary || ends_with(one.binary, ".o") || ends_with(one.binary, ".o)"));
}

finding about_function_pointer(const variable& of, const copy& first, severity level) {
  finding result = finding_about(of.name, first, level);
  result.message = "the shared '" + of.name +
                   "' points to a function, and a device function's address means nothing in another file";
  result.fix = "share an index into a table of functions instead, or build with -rdc=true";
  return result;
}

void find_refused_pointer(const variable& of, const copy_list& group, judgement& so_far) {
  const auto is_in_first_module = [&](const copy* each) { return are_one_module(*each, *group[0]); };
  if (all(group, is_in_first_module)) return;
  finding result = about_function_pointer(of, *group[0], severity::error);
  for (const copy& each : of.copies) {
    if (!are_joined(each, *group[0])) continue;
    append_if(result.writers, each.writers, is_host);
    append_if(result.readers, each.readers, is_certain);
  }
  if (result.writers.empty() && !any(result.readers, is_host)) return;
  result.details.emplace_back("the library fails every write and read of it");
  so_far.findings.push_back(result);
}

// The address was most likely read back from the file that writes it, so only that file's kernels can use it.
void find_pointer_in_struct(const variable& of, const copy_list& group, judgement& so_far) {
  if (!any(group, [](const copy* each) { return each->holds_code == answer::yes; }) ||
      !group[0]->by_macro.is_written)
    return;
  finding result = about_function_pointer(of, *group[0], severity::warning);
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
    if (each != writer && !are_one_module(*each, *writer))
      append_if(result.readers, each->readers, is_certain_kernel);
  }
  if (!result.readers.empty()) so_far.findings.push_back(result);
}

void find_function_pointers(const variable& of, judgement& so_far) {
  for (const copy_list& group : joined_groups(of)) {
    const bool is_refused = any(group, [](const copy* each) { return each->by_macro.points_to_code; });
    (is_refused ? find_refused_pointer : find_pointer_in_struct)(of, group, so_far);
  }
}

bool shares_code(const variable& of) {
  const auto holds_code = [](const copy& each) { return each.holds_code == answer::yes; };
  return of.copies.size() > 1 && any(of.copies, holds_code) && any(of.copies, std::mem_fn(&copy::is_shared));
}

}  // namespace

rule function_pointer_rule() {
  rule result{"function-pointer", "A shared variable takes a device function's address to another file."};
  result.suspects = shares_code;
  result.judge_variable = find_function_pointers;
  return result;
}

}  // namespace cuconst::tool
