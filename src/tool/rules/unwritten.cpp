// The rule `unwritten`: a kernel reads a constant that can only be zero. It comes after the rules that can
// name a cause, and leaves out the copies that they have reported.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool has_uncalled_upload(const copy* each) { return each->upload == upload_doubt::uncalled; }

void find_unwritten(const variable& of, judgement& so_far) {
  // The library and the repair also find a variable by its name as a string, which leaves no trace of a
  // write.
  const auto is_empty = [&](const copy& each) {
    return each.constant && !each.read_only && each.initial == 0 &&
           (is_never_written(each) || has_uncalled_upload(&each)) && each.has_storage() &&
           !each.is_repaired() && so_far.reported.count(&each) == 0;
  };
  const auto is_read_empty = [&](const copy& each) {
    return is_empty(each) && !each.is_shared() && any(each.readers, is_certain_kernel);
  };
  for (const copy_list& copies : by_declaration(of, is_read_empty)) {
    finding result = finding_about(of.name, *copies[0], severity::warning);
    result.message = "a kernel reads '" + of.name + "', which is all zeros and which nothing writes";
    for (const copy* each : copies) append_if(result.readers, each->readers, is_certain_kernel);
    result.fix =
        "write it with cudaMemcpyToSymbol, or give it an initial value; if it is written by its name in a "
        "string, which CUDA refuses, pass the variable itself, or share it with CUCONST_SHARE(" +
        own_name(of.name) + ");";
    if (any(copies, has_uncalled_upload)) {
      for (const copy* each : copies) append(result.writers, each->writers);
      result.message = "a kernel reads '" + of.name + "', which is all zeros, since nothing calls its upload";
      result.fix = "call the function that uploads it; if it is meant to stay zero, pass --ignore " +
                   shell_word(of.name);
    }
    doubt_calls_through_pointers(result);
    so_far.findings.push_back(result);
  }
  if (!so_far.is_empty() || any(of.copies, [](const copy& each) { return !each.writers.empty(); })) return;
  const auto is_live = [](const party& who) { return is_kernel(who) && !who.idle; };
  const auto may_be_read = [&](const copy& each) {
    const bool hides_reads = each.lacks_ptx() && each.has_kernels && each.readers.empty();
    return is_empty(each) && (hides_reads || any(each.readers, is_live));
  };
  const auto found = std::find_if(of.copies.begin(), of.copies.end(), may_be_read);
  if (found == of.copies.end() || of.is_named_in_string) return;
  if (found->is_shared()) {
    so_far.gaps.push_back(
        no_verdict(gaps::no_write_seen,
                   "it is shared and all zeros, and no write to it was seen, which is right only "
                   "if it is written by its name or by a file that was not checked"));
  } else if (found->lacks_ptx()) {
    so_far.gaps.push_back({&gaps::no_ptx, "without PTX it does not show whether a kernel reads ",
                           ", which is all zeros and which nothing writes"});
  }
}

}  // namespace

rule unwritten_rule() {
  rule result{"unwritten", "A kernel reads an all-zero constant that nothing can write."};
  result.suspects = may_use_unwritten_copy;
  result.judge_variable = find_unwritten;
  return result;
}

}  // namespace cuconst::tool
