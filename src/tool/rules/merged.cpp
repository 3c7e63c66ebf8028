// The rule `merged`: the library takes the variables of two different headers for one, and says nothing.
// facts/shared_headers.hpp tells how the checker knows better.
#include <map>

#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool has_another_header(const copy* each) { return !each->by_macro.header.empty(); }

// Whether the files that include one header both give the variable a value and use it, and so need no other.
bool is_self_contained(const copy_list& copies) {
  const auto is_upload = [](const party& who) { return is_host(who) && who.certain; };
  return any(copies, [&](const copy* each) { return any(each->writers, is_upload); }) &&
         any(copies, [](const copy* each) { return any(each->readers, is_certain_kernel); });
}

void find_merged_in(const variable& of, const copy_list& group, judgement& so_far) {
  std::map<std::size_t, copy_list> by_text;
  for (const copy* each : group) {
    if (has_another_header(each)) by_text[each->by_macro.header_text].push_back(each);
  }
  const bool has_unreadable = by_text.erase(0) != 0;
  if (by_text.size() < 2) {
    if (!has_unreadable) return;
    return so_far.gaps.push_back(no_verdict(
        gaps::missing_header,
        "it is shared in headers of one name in several folders, which the library takes for one, and "
        "not all of them are here to compare"));
  }
  finding result = finding_about(of.name, *group[0], severity::error);
  std::set<std::string> headers;
  std::size_t self_contained = 0;
  for (const auto& [text, copies] : by_text) {
    headers.insert(shown_path(copies[0]->by_macro.header));
    self_contained += is_self_contained(copies) ? 1 : 0;
  }
  for (const copy* each : group) {
    append_if(result.writers, each->writers, is_host);
    append_if(result.readers, each->readers, is_certain_kernel);
  }
  result.message = "'" + of.name + "' is shared in " + listed({headers.begin(), headers.end()}) +
                   ", which differ, and the library takes them for one, so each write reaches them all";
  result.fix =
      "if they are different variables, give them different names or namespaces; if they are one, "
      "build every file with the same header";
  if (self_contained < 2) {
    result.severity = severity::warning;
    result.details.emplace_back("one may be an older version of the other");
  }
  so_far.findings.push_back(result);
}

void find_merged(const variable& of, judgement& so_far) {
  // Copies of different sizes are a `mismatch`, which fails aloud.
  const auto differ_in_size = [](const copy_list& group) {
    return any(group, [&](const copy* each) { return each->size != group[0]->size; });
  };
  for (const copy_list& group : joined_groups(of)) {
    if (!differ_in_size(group)) find_merged_in(of, group, so_far);
  }
}

bool has_headers_that_may_differ(const variable& of) {
  std::set<std::size_t> texts;
  for (const copy& each : of.copies) {
    if (has_another_header(&each)) texts.insert(each.by_macro.header_text);
  }
  return texts.size() > 1 || texts.count(0) != 0;
}

}  // namespace

rule merged_rule() {
  rule result{"merged", "The library takes the variables of two different headers for one."};
  result.suspects = has_headers_that_may_differ;
  result.judge_variable = find_merged;
  return result;
}

}  // namespace cuconst::tool
