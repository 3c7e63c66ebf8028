// The text of `cuconst list`: each variable with a line for each copy, then each module's constant memory.
#include <algorithm>
#include <set>

#include "tool/report/report.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

std::string describe_user(const party& who, const copy& of) {
  if (is_kernel(who)) return who.source == of.source ? abridged(who.kernel) : describe(who);
  return who.at.file.empty() ? "the host" : "the host at " + shown_place(who.at);
}

void add_clause(std::string& line, const copy& of, const std::vector<party>& parties, bool certain,
                const std::string& verb) {
  std::vector<std::string> items;
  std::set<std::string> seen;
  for (const party& who : parties) {
    if (is_proven(who) != certain) continue;
    const std::string item = describe_user(who, of);
    if (seen.insert(item).second) items.push_back(item);
  }
  if (!items.empty()) line += "; " + verb + " by " + listed(items);
}

std::string describe_copy(const copy& each, bool name_binary) {
  std::string line = "  " + each.source + (name_binary ? " (" + each.binary + ")" : "") + ": " +
                     (!each.has_storage() ? "no copy"
                                          : counted(each.size, "byte") +
                                                (each.constant ? " of __constant__" : " of __device__"));
  if (each.initial != 0) line += ", initialised";
  if (!each.is_backed()) line += ", outside its section";
  if (each.is_shared_by_repair()) line += ", shared by the repair";
  if (each.by_macro.at.line != 0) line += ", shared at " + shown_place(each.by_macro.at);
  add_clause(line, each, each.writers, true, "written");
  add_clause(line, each, each.writers, false, "may be written");
  add_clause(line, each, each.readers, true, "read");
  add_clause(line, each, each.readers, false, "may be read");
  return each.writers.empty() && each.readers.empty() ? line + "; no use seen" : line;
}

}  // namespace

std::vector<std::string> notes_of(const program_facts& facts) {
  std::vector<std::string> notes = facts.notes;
  for (const gap& each : facts.gaps) notes.push_back(each.note);
  return notes;
}

std::string as_text(const program_facts& facts) {
  std::string text;
  const auto add = [&](const std::string& line) { text += printable(line) + "\n"; };
  const bool several = facts.file_count > 1;
  for (const variable& each : facts.variables) {
    std::set<std::string> places;
    for (const copy& one : each.copies) {
      if (!one.declaration.file.empty()) places.insert(shown_place(one.declaration));
    }
    add(each.name + ": " + counted(count_stored(each), "copy", "copies") +
        (each.program.empty() ? "" : " in " + each.program) +
        (places.empty() ? "" : ", declared at " + listed({places.begin(), places.end()})));
    for (const copy& one : each.copies) add(describe_copy(one, several));
  }
  if (!facts.variables.empty()) add("");
  if (!facts.banks.empty())
    add("constant memory, of " + std::to_string(bank_capacity) +
        " bytes for each module, or under -rdc for all together:");
  for (const bank& each : facts.banks) {
    add("  " + each.source + (several ? " (" + each.binary + ")" : "") + ": " + counted(each.bytes, "byte") +
        " (" + std::to_string(each.bytes * 100 / bank_capacity) + "%)" +
        (each.kind == bank::form::part_of_link ? ", with -rdc" : "") +
        (each.architectures.empty() ? "" : "; " + listed(each.architectures, 20)));
  }
  for (const std::string& line : facts.unjudged) add("not judged: " + line);
  for (const std::string& line : notes_of(facts)) add("note: " + line);
  return text;
}

}  // namespace cuconst::tool
