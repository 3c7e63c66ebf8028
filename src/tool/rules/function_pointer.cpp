// The rule `function-pointer`. Each module has its own code, so a device function's address is good in one
// file only, and sharing takes it to the others.
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

// The address was most likely read back from the file that writes it, so only that file's kernels can use it.
void find_function_pointer(const variable& of, const copy_list& group, judgement& so_far) {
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

void find_function_pointers(const variable& of, judgement& so_far) {
  for (const copy_list& group : joined_groups(of)) find_function_pointer(of, group, so_far);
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
