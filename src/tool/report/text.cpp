// The text form follows the compilers', `file:line: error: message [rule]`, so that editors can jump to it.
// One `>>>` line follows for the writers and one for the readers, and then the fix.
#include <unordered_set>

#include "tool/report/report.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

std::string spelled(const std::vector<std::uint8_t>& bytes) {
  return hexadecimal(std::string(bytes.begin(), bytes.end()), " ");
}

void explain(const std::vector<party>& parties, bool certain, const std::string& verb, bool name_binaries,
             std::vector<std::string>& lines) {
  std::vector<std::string> items;
  std::unordered_set<std::string> seen;
  for (const party& who : parties) {
    if (who.certain != certain) continue;
    std::string item = (who.kernel.empty() ? "in " : "by ") + describe(who);
    const std::string binary(short_name(who.binary));
    if (name_binaries && !ends_with(who.source, binary)) item += " of " + binary;
    if (seen.insert(item).second) items.push_back(item);
  }
  if (items.empty()) return;
  lines.push_back(verb + " " + (items.size() == 2 ? items[0] + ", and " + items[1] : listed(items)));
}

std::string summary_of(const report& what) {
  const std::size_t errors = what.count(severity::error);
  const std::size_t warnings = what.count(severity::warning);
  std::string text;
  if (errors + warnings != 0) {
    text = counted(errors, "error") + " and " + counted(warnings, "warning");
  } else {
    text = what.unjudged.empty() ? "no findings" : "no verdict";
  }
  if (!what.scope.empty()) text += " for " + what.scope;
  if (what.ignored != 0) text += "; " + counted(what.ignored, "finding") + " ignored";
  if (!what.unjudged.empty() && errors + warnings != 0) {
    text += "; " + counted(what.unjudged.size(), "part") + " not judged";
  }
  const char* separator = "; only partly judged: ";
  for (const auto& [cause, count] : what.partly_judged) {
    text += std::exchange(separator, ", ") + counted(count, cause->unit, cause->units) + " (" +
            std::string(cause->words) + ")";
  }
  return text;
}

}  // namespace

std::string describe(const party& who) {
  const std::string& source = who.source.empty() ? who.binary : who.source;
  if (!who.kernel.empty()) {
    return abridged(who.kernel) + " in " + source +
           (who.at.file.empty() ? "" : ", launched at " + line_or(who, ""));
  }
  if (who.at.file.empty()) return source;
  const std::string file(base_name(who.at.file));
  const std::string line = file + ":" + std::to_string(who.at.line);
  return file == source ? line : source + " (" + line + ")";
}

std::vector<std::string> explanation_of(const finding& what) {
  std::unordered_set<std::string_view> binaries;
  for (const party& who : what.writers) binaries.insert(who.binary);
  for (const party& who : what.readers) binaries.insert(who.binary);
  const bool several = binaries.size() > 1;
  std::vector<std::string> lines;
  explain(what.callers, true, "this happens", several, lines);
  explain(what.writers, true, "written", several, lines);
  explain(what.writers, false, "may be written through its address", several, lines);
  explain(what.readers, true, "read", several, lines);
  explain(what.readers, false, "may be read", several, lines);
  if (what.difference && !what.field && !what.details_have_values) {
    lines.push_back("at byte " + std::to_string(what.difference->offset) + " the copy that was read has " +
                    spelled(what.difference->read) + ", and the one that was written has " +
                    spelled(what.difference->written));
  }
  lines.insert(lines.end(), what.details.begin(), what.details.end());
  if (!what.programs.empty()) lines.push_back("found in " + listed(what.programs, 3));
  return lines;
}

std::string describe(const fix_command& command) {
  std::vector<std::string> names;
  names.reserve(command.variables.size());
  for (const std::string& each : command.variables) names.push_back("'" + each + "'");
  return "to share " + listed(names, 3) + " without editing by hand, " +
         (command.needs_debug_information ? "rebuild with -g and " : "") + "run: " + command.line;
}

std::string as_text(const report& what, bool colour) {
  const auto painted = [&](const std::string& code, std::string_view text) {
    return colour ? "\033[" + code + "m" + printable(text) + "\033[0m" : printable(text);
  };
  std::string text;
  for (const finding& each : what.findings) {
    const std::string where = !each.shown_place().file.empty() ? shown_place(each.shown_place())
                              : !each.binary.empty()           ? each.binary
                                                               : "cuconst";
    text += painted("1", where + ":") + " ";
    text += painted(each.severity == severity::error ? "1;31" : "1;35",
                    std::string(name_of(each.severity)) + ":");
    text += " " + printable(each.message) + " [" + std::string(each.rule) + "]\n";
    for (const std::string& line : explanation_of(each)) text += ">>> " + printable(line) + "\n";
    if (!each.fix.empty()) text += painted("1;32", "fix:") + " " + printable(each.fix) + "\n";
    text += "\n";
  }
  for (const std::string& line : what.unjudged)
    text += painted("1;35", "not judged:") + " " + printable(line) + "\n";
  for (const std::string& line : what.notes) text += painted("1;36", "note:") + " " + printable(line) + "\n";
  if (what.fix_command)
    text += painted("1;32", "note:") + " " + printable(describe(*what.fix_command)) + "\n";
  return text + "cuconst: " + printable(summary_of(what)) + "\n";
}

}  // namespace cuconst::tool
