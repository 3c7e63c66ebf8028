// What a check found, as plain data. `cuconst check` and `cuconst run` both fill in a `report`, and the same
// code prints it. Names are stored as they were read; the printers make them safe.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tool/run/run_facts.hpp"

namespace cuconst::tool {

enum class severity { warning, error };

inline std::string_view name_of(severity level) { return level == severity::error ? "error" : "warning"; }

struct verdict {
  severity level = severity::warning;
  std::string_view doubt = {};  // why it is only a warning
};

struct finding {
  std::string_view rule;  // its name, which rules.cpp fills in
  tool::severity severity = severity::warning;
  std::string variable;  // as names::printed gives it; empty if the finding is about a whole module
  place declaration;
  place location;       // of the mistake, if that is one line of host code
  std::string binary;   // stands in for the declaration where that is unknown
  std::string message;  // one clause that names the variable, with no full stop
  std::vector<party> writers;
  std::vector<party> readers;
  std::vector<party> callers;  // host code that makes the mistake, and neither writes nor reads the copy
  std::optional<tool::difference> difference;
  std::optional<field_difference> field;
  bool details_have_values = false;   // so that `difference` needs no line of its own
  std::vector<std::string> details;   // further lines of explanation
  std::string fix;                    // see advice.hpp
  bool one_line_cures = false;        // CUCONST_SHARE after the declaration is all the editing that it needs
  bool fix_cures = false;             // `cuconst fix` makes the edits, though it may ask for --share first
  std::vector<std::string> programs;  // that have the fault, if folders or wheels held several

  const place& shown_place() const { return location.file.empty() ? declaration : location; }
};

// A finding about `subject`, placed at its declaration.
finding finding_about(const std::string& variable, const copy& subject, severity level);

// A whole finding, with its advice: "KERNEL reads a copy of 'x' that `what_happened`".
finding finding_about(const outdated_read& read, const std::string& what_happened, const verdict& weight);

// A finding with its parties and values. `read_as` and `written_as` say when the variable has each value.
finding finding_about(const endangered_read& read, severity level, const std::string& read_as,
                      const std::string& written_as);

// As `main.cu:12`, if the line is known.
std::string line_or(const party& call, const std::string& otherwise);

// Makes an error a warning if its reads, or its writes, all depend on where a call through a pointer leads.
void doubt_calls_through_pointers(finding& what);

// The run of `cuconst fix` that cures some of a report's findings.
struct fix_command {
  std::string line;  // for a shell
  std::vector<std::string> variables;
  bool needs_debug_information = false;  // the program must first be rebuilt with -g
};

struct report {
  std::vector<finding> findings;
  std::optional<tool::fix_command> fix_command;
  // What could not be judged, and why. Such a report is never called clean.
  std::vector<std::string> unjudged;
  std::vector<std::string> notes;
  // How much was only partly judged, for each cause. The notes tell more.
  std::vector<std::pair<const gap_cause*, std::uint64_t>> partly_judged;
  std::string scope;  // what was looked at: "3 variables in 2 modules"
  std::vector<std::pair<std::string, std::uint64_t>> counts;  // the same for JSON's "summary"
  std::size_t ignored = 0;                                    // findings that --ignore removed

  void add(const gap& left_out) {
    notes.push_back(left_out.note);
    const auto is_it = [&](const auto& each) { return each.first == left_out.cause; };
    auto total = std::find_if(partly_judged.begin(), partly_judged.end(), is_it);
    if (total == partly_judged.end()) total = partly_judged.insert(total, {left_out.cause, 0});
    total->second += left_out.count;
  }

  std::size_t count(severity level) const {
    std::size_t total = 0;
    for (const finding& each : findings) total += each.severity == level ? 1 : 0;
    return total;
  }
};

}  // namespace cuconst::tool
