// The macro joins the copies of one declaration, so a variable is taken one declaration at a time.
#include "tool/rules/ledger.hpp"

#include "names/grouping.hpp"
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

// Whether the library would take two declarations for one, or fail because it cannot tell. The types are not
// known here, and so may be equal.
bool would_be_confused(const std::string& name, const copy& one, const copy& other) {
  names::grouping groups;
  const auto group_of = [&](const copy& each) {
    names::origin made;
    made.name = name;
    made.file = shown_declaration(each).file;
    made.line = shown_declaration(each).line;
    made.size = each.size;
    made.has_storage = made.may_repeat = true;
    return groups.add(made).group;
  };
  return group_of(one) == group_of(other);
}

}  // namespace

const copy* cure_ledger::namesake_in_the_way(const variable& of, const copy& own, bool joins_lookalikes) {
  copy_list shared = admitted_[&of];
  for (const copy& each : of.copies) {
    if (each.is_shared() && each.has_storage()) shared.push_back(&each);
  }
  for (const copy* other : shared) {
    const kinship kin = kinship_of(own, *other);
    const bool is_meant = kin == kinship::one_variable || (kin == kinship::unknown && joins_lookalikes);
    if (!is_meant && would_be_confused(of.name, own, *other)) return other;
  }
  return nullptr;
}

// The macro makes an instance of a template in every file, and under -rdc keeps every file's copy in the one
// bank, though the device linker dropped the unused ones before.
bool cure_ledger::take_room(const variable& of, const copy_list& copies) {
  std::map<std::uint64_t*, std::uint64_t> needed;
  for (const copy* each : copies) {
    if (!each->constant) continue;
    const bool is_linked = each->is_device_linked();
    std::uint64_t& bytes = needed[&bank_bytes_[{of.program, each->is_loose ? "" : each->binary,
                                                is_linked ? "" : each->declaration.file}]];
    bytes = is_linked ? bytes + each->size : each->size;
  }
  for (const auto& [taken, bytes] : needed) {
    if (*taken + bytes > bank_capacity) return false;
  }
  for (const auto& [taken, bytes] : needed) *taken += bytes;
  return true;
}

std::optional<objection> cure_ledger::admit(const variable& of, const copy_list& copies,
                                            bool joins_lookalikes) {
  const copy& own = *copies[0];
  if (any(admitted_[&of], [&](const copy* each) { return each == &own; })) return std::nullopt;
  if (any(copies, [&](const copy* each) { return each->size != own.size; }))
    return objection{"its copies differ in size",
                     "build every file from the same header with the same macros"};
  if (const copy* namesake = namesake_in_the_way(of, own, joins_lookalikes)) {
    return objection{"the library could not tell it from the variable of that name in " +
                         shown_path(shown_declaration(*namesake).file),
                     "give the two different names or namespaces, then " + macro_cure(of.name, copies)};
  }
  if (!take_room(of, copies))
    return objection{"shared copies would overflow the 64 KB of constant memory", rdc_cure_for(copies)};
  admitted_[&of].push_back(&own);
  return std::nullopt;
}

void cure_ledger::review(finding& what, const variable& of) {
  // Without debug information, the copies of one declaration cannot be told from their namesakes.
  if (!what.fix_cures || what.declaration.file.empty()) return;
  copy_list copies;
  for (const copy& each : of.copies) {
    if (each.has_storage() && shown_declaration(each) == what.declaration) copies.push_back(&each);
  }
  const std::optional<objection> against = copies.empty() ? std::nullopt : admit(of, copies, true);
  if (!against) return;
  what.one_line_cures = what.fix_cures = false;
  what.details.push_back("sharing alone is no cure, because " + against->reason);
  what.fix = against->cure;
}

}  // namespace cuconst::tool
