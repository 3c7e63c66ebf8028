// Kernels of several files may each change their own copy. No copy is then unwritten, and it is right where
// each file keeps its own scratch space or error flag. But it is also what a split counter or queue looks
// like:
//
//   main.cu:   resets `total`, launches a kernel that adds to it, and reads it back
//   other.cu:  a kernel adds to `total`                     nothing ever looks at this copy
//
// A copy that is changed and never looked at, while a sibling is, can hardly be what was meant. That is a
// warning, of the rule `split` or, for shared copies, `kernel-write`. What merely may be wrong is counted.
#include <set>

#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

bool is_loading(const party& who) { return !who.idle && who.reads_by == read_form::load; }
bool is_looking(const party& who) { return !who.idle && who.reads_by != read_form::unused_atomic; }
bool is_proven_look(const party& who) { return is_proven(who) && is_looking(who); }

// Kernels change it, and its file's host code neither reads it nor writes it apart from the others.
bool is_left_to_kernels(const copy& each) {
  const bool has_own_upload = !each.is_shared() && any(each.writers, is_host);
  return any(each.writers, is_certain_kernel) && !each.is_open() && !each.idle_writer &&
         each.by_macro.is_read == answer::no && !has_own_upload && !any(each.readers, is_host);
}

// Whether something gives it a value to start from: the library, or a kernel that does not read it.
bool is_started(const copy& each) {
  std::set<std::string_view> readers;
  for (const party& who : each.readers) readers.insert(who.kernel);
  const auto only_stores = [&](const party& who) {
    return is_certain_kernel(who) && readers.count(who.kernel) == 0;
  };
  return each.by_macro.is_written || any(each.writers, only_stores);
}

finding describe_lost_update(const variable& of, const copy& lost, const copy& seen) {
  finding result = finding_about(of.name, lost, severity::warning);
  append_if(result.writers, lost.writers, is_certain_kernel);
  append_if(result.readers, seen.readers, is_proven_look);
  const bool by_kernel = any(result.readers, is_kernel);
  result.message = "a kernel writes a copy of '" + of.name + "' that nothing reads, and " +
                   (by_kernel ? "a kernel of another file" : "the host") + " reads another";
  result.details.emplace_back("each file may keep its own on purpose");
  // The repair cannot tell which of several changed copies is meant, so the relink is no cure.
  result.fix = rdc_cure_for({&seen, &lost});
  if (!lost.is_shared() && by_kernel) {
    advise(result, of, {&seen, &lost});
  } else if (!lost.is_shared()) {
    result.fix += or_reduce(of.name);
  }
  return result;
}

}  // namespace

void find_separate_updates(const variable& of, const copy_list& copies, judgement& so_far) {
  // The wrappers take the host's read to whichever copy was changed, and fail aloud if several were.
  const auto is_read_by_repair = [](const copy* each) {
    return each->is_shared_by_repair() && any(each->readers, is_host);
  };
  if (!so_far.is_empty() || any(copies, is_read_by_repair)) return;
  const auto is_written = [](const copy* each) { return any(each->writers, is_certain); };
  if (count_if(copies, is_written) < 2) return;
  const auto seen = std::find_if(copies.begin(), copies.end(),
                                 [](const copy* each) { return any(each->readers, is_proven_look); });
  const bool one_is_loaded = any(copies, [](const copy* each) { return any(each->readers, is_loading); });

  bool is_in_doubt = false;
  for (const copy* each : copies) {
    if (!is_left_to_kernels(*each)) continue;
    const bool is_looked_at = any(each->readers, is_looking);
    const auto is_proven_kernel = [](const party& who) { return is_kernel(who) && is_proven(who); };
    if (!is_looked_at && seen != copies.end() && any(each->writers, is_proven_kernel) &&
        kinship_of(*each, **seen) == kinship::one_variable) {
      return so_far.findings.push_back(describe_lost_update(of, *each, **seen));
    }
    // The first is a queue's producer or a lost counter, and the second goes on from a value that it never
    // got.
    is_in_doubt |= (one_is_loaded && !any(each->readers, is_loading)) || (is_looked_at && !is_started(*each));
  }
  if (!is_in_doubt) return;
  so_far.gaps.push_back(
      no_verdict(gaps::kernel_updates,
                 "kernels change their own file's copy, which is right only if no other file is "
                 "meant to see that"));
}

}  // namespace cuconst::tool
