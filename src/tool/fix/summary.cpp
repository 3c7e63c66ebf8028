// Lines start with `file:line:`, as those of `check` do, so that editors can jump to them.
#include "tool/fix/summary.hpp"

#include <set>

#include "tool/report/report.hpp"

namespace cuconst::tool::fix {
namespace {

std::string line(const std::string& text) { return printable(text) + "\n"; }

std::string cmake_word(const std::string& text) {
  if (shell_word(text) == text) return text;
  std::string quoted = "\"";
  for (const char each : text) {
    if (each == '"' || each == '\\' || each == '$' || each == ';') quoted += '\\';
    quoted += each;
  }
  return quoted + '"';
}

std::string describe_left(const finding& what) {
  const std::string where = what.shown_place().file.empty() ? what.binary : shown_place(what.shown_place());
  std::string text = line(where + ": " + std::string(name_of(what.severity)) + ": " + what.message);
  for (const std::string& detail : explanation_of(what)) text += line(">>> " + detail);
  return text + line("by hand: " + what.fix) + "\n";
}

std::string outcome_of(const plan& planned, std::size_t shared, bool is_applied, bool is_judged) {
  std::string text = "nothing to change";
  if (shared != 0) {
    text = (is_applied ? "shared " : "the diff shares ") + counted(shared, "variable") + " in " +
           counted(planned.edits.size(), "file");
  } else if (!planned.awaiting_rebuild.empty()) {
    text = "nothing more to change; the sources have the edit, and the program is yet to be rebuilt";
  } else if (!planned.left.empty() || !is_judged) {
    text = "no edit";
  }
  if (!planned.left.empty()) text += "; " + counted(planned.left.size(), "finding") + " left to you";
  if (!is_judged) text += "; some input was not judged";
  return text + (shared != 0 && !is_applied ? "; --apply makes the edit" : "");
}

std::string build_advice(const std::vector<request>& requests, const library_paths& library) {
  std::set<std::string> sources;
  for (const request& each : requests) sources.insert(each.sources.begin(), each.sources.end());
  const bool has_device_link = any(requests, [](const request& each) { return each.device_linked; });
  const std::string package =
      library.package_folder.empty()
          ? "add_subdirectory(" + cmake_word(library.source_folder) + " cuconst)"
          : "find_package(cuconst REQUIRED HINTS " + cmake_word(library.package_folder) + ")";
  const std::string link_flags = library.source_folder + "/link.flags";
  return line("Add cuconst to the build of " + listed({sources.begin(), sources.end()}) +
              ", and of whatever else includes these declarations.") +
         line(
             "Do the same for any library that writes these variables. Then rebuild them all, and run "
             "cuconst check.") +
         line("  With nvcc, add this after your own files; a step that only compiles needs just the -I:") +
         line("    -I " + shell_word(library.include_folder) + " " +
              shell_word(library.source_folder + "/cuconst.cpp") + " -optf " + shell_word(link_flags) +
              (has_device_link ? " -Xnvlink --ignore-host-info" : "")) +
         line("  Where g++ or clang runs the link, it takes the last file as:") +
         line("    @" + shell_word(link_flags)) +
         line(
             "  With CMake, add this for each TARGET that has such a file; leave out PRIVATE if its other "
             "calls have no keyword:") +
         line("    " + package) + line("    target_link_libraries(TARGET PRIVATE cuconst::cuconst)");
}

}  // namespace

std::string summary_of(const plan& planned, bool is_applied, const std::vector<std::string>& unjudged,
                       const library_paths& library) {
  std::string text;
  for (const finding& each : planned.left) text += describe_left(each);
  std::vector<request> shared;
  for (const file_edit& edit : planned.edits)
    shared.insert(shared.end(), edit.requests.begin(), edit.requests.end());
  for (const request& each : shared) {
    text += line(shown_place(each.declaration) + (is_applied ? ": shared '" : ": will share '") +
                 each.variable + "'");
  }
  for (const request& each : planned.awaiting_rebuild) {
    text += line(shown_place(each.declaration) + ": '" + each.variable + "' is already shared here");
  }
  for (const std::string& each : unjudged) text += line("not judged: " + each);
  for (const std::string& each : planned.notes) text += line("note: " + each);
  text += line("cuconst: " + outcome_of(planned, shared.size(), is_applied, unjudged.empty()));
  shared.insert(shared.end(), planned.awaiting_rebuild.begin(), planned.awaiting_rebuild.end());
  return shared.empty() ? text : text + "\n" + build_advice(shared, library);
}

}  // namespace cuconst::tool::fix
