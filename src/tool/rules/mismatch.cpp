// The rule `mismatch`: the files disagree about the size of a header's variable.
#include <map>

#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool has_two_sizes(const variable& of) {
  return any(of.copies, [&](const copy& each) { return each.size != of.copies[0].size; });
}

// A size that a macro sets for each file is harmless while each file writes its own copy.
void find_mismatches(const variable& of, judgement& so_far) {
  const auto is_from_header = [](const copy& each) {
    const place& declared = shown_declaration(each);
    return !declared.file.empty() && base_name(declared.file) != each.source;
  };
  const auto is_only_read = [](const copy* each) {
    return is_never_written(*each) && any(each->readers, is_certain);
  };
  for (const copy_list& copies : by_declaration(of, is_from_header)) {
    std::map<std::uint64_t, std::vector<std::string>> sources;
    std::set<std::uint64_t> written_sizes;
    for (const copy* each : copies) {
      sources[each->size].push_back(each->source);
      if (any(each->writers, is_certain)) written_sizes.insert(each->size);
    }
    if (sources.size() < 2) continue;
    finding result = finding_about(of.name, *copies[0], severity::warning);
    result.message = "the copies of '" + of.name + "' differ in size";
    for (const auto& [size, files] : sources)
      result.details.push_back(counted(size, "byte") + " in " + listed(files));
    for (const copy* each : copies) {
      append_if(result.writers, each->writers, is_certain);
      append_if(result.readers, each->readers, is_certain);
      const bool another_size_is_written = written_sizes.size() > written_sizes.count(each->size);
      // The library refuses every write to copies that it joins and that differ in size.
      const bool is_refused =
          each->by_macro.is_written && each->size != copies[0]->size && are_joined(*each, *copies[0]);
      if (!is_refused && (!is_only_read(each) || !another_size_is_written)) continue;
      result.severity = severity::error;
      so_far.reported.insert(each);
    }
    result.fix = "build every file from the same header with the same macros";
    if (!any(copies, [](const copy* each) { return each->by_macro.is_written; }))
      doubt_calls_through_pointers(result);
    so_far.findings.push_back(result);
  }
}

}  // namespace

rule mismatch_rule() {
  rule result{"mismatch", "Copies from one declaration differ in size."};
  result.suspects = has_two_sizes;
  result.judge_variable = find_mismatches;
  return result;
}

}  // namespace cuconst::tool
