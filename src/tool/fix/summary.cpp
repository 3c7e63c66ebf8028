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

std::string in_makefile(const std::string& command) {
  std::string text;
  for (const char each : command) text.append(each == '$' ? 2 : 1, each);
  return text;
}

std::string describe_met(const request& what, bool is_applied) {
  const std::string name = "'" + what.variable + "'";
  const std::string made = is_applied ? "made " : "will make ";
  if (!what.needs_macro) return made + name + " static";
  return (is_applied ? "shared " : "will share ") + name +
         (what.linkage != static_for::nothing ? ", as a static" : "") +
         (what.is_sibling ? ", along with its header" : "");
}

std::string describe_left(const finding& what) {
  const std::string where = what.shown_place().file.empty() ? what.binary : shown_place(what.shown_place());
  std::string text = line(where + ": " + std::string(name_of(what.severity)) + ": " + what.message);
  for (const std::string& detail : explanation_of(what)) text += line(">>> " + detail);
  return text + line("by hand: " + what.fix) + "\n";
}

std::string outcome_of(const plan& planned, bool is_applied, bool is_judged) {
  const std::size_t shared = count_if(planned.met, [](const request& each) { return each.needs_macro; });
  std::string text = "nothing to change";
  if (!planned.met.empty()) {
    text = shared != 0  ? (is_applied ? "shared " : "the diff shares ") + counted(shared, "variable") + " in "
           : is_applied ? "changed "
                        : "the diff changes ";
    text += counted(planned.edits.size(), "file");
  } else if (!planned.awaiting_rebuild.empty()) {
    text = "nothing more to change; the sources have the edit, and the program is yet to be rebuilt";
  } else if (!planned.left.empty() || !is_judged) {
    text = "no edit";
  }
  if (!planned.left.empty()) text += "; " + counted(planned.left.size(), "finding") + " left to you";
  if (!is_judged) text += "; some input was not judged";
  return text + (!planned.met.empty() && !is_applied ? "; --apply makes the edit" : "");
}

std::string build_advice(const std::vector<request>& requests, const library_paths& library) {
  std::set<std::string> sources;
  for (const request& each : requests) sources.insert(each.sources.begin(), each.sources.end());
  const bool has_device_link = any(requests, [](const request& each) { return each.device_linked; });
  const std::string package =
      library.package_folder.empty()
          ? "add_subdirectory(" + cmake_word(library.source_folder) + " cuconst)"
          : "find_package(cuconst REQUIRED HINTS " + cmake_word(library.package_folder) + ")";
  const std::string include = shell_word(library.include_folder);
  const std::string source = shell_word(library.source_folder + "/cuconst.cpp");
  const std::string link_flags = shell_word(library.source_folder + "/link.flags");
  const std::string nvcc_link =
      "-optf " + link_flags + (has_device_link ? " -Xnvlink --ignore-host-info" : "");
  return line("Add cuconst to the build of " + listed({sources.begin(), sources.end()}) +
              ", and of whatever else includes these declarations.") +
         line(
             "Do the same for any library that writes these variables. Then rebuild them all, and run "
             "cuconst check.") +
         line("  If one nvcc command builds it all, as C++17 or later, add this after your own files:") +
         line("    -I " + include + " " + source + " " + nvcc_link) +
         line(
             "  In a Makefile, or with C++11 or C++14, add this rule at the end, and keep your own files' "
             "standard:") +
         line("    cuconst.o: ; nvcc -std=c++17 -O2 -Xcompiler -fPIC " +
              in_makefile("-I" + include + " -c " + source) + " -o $@") +
         line("    A step that compiles gets:") + line("      " + in_makefile("-I" + include)) +
         line("    A link by nvcc gets:") + line("      cuconst.o " + in_makefile(nvcc_link)) +
         line("    A link by g++ or clang gets:") +
         line("      " + in_makefile("@" + link_flags) + " cuconst.o -ldl -lpthread") +
         line(
             "  With CMake, add this for each TARGET that has such a file; leave out PRIVATE if its other "
             "calls have no keyword:") +
         line("    " + package) + line("    target_link_libraries(TARGET PRIVATE cuconst::cuconst)") +
         line(
             "  That raises TARGET to C++17. To keep C++11 or C++14, add this once, and link cuconst_only "
             "instead:") +
         line("    add_library(cuconst_only INTERFACE)") +
         line("    target_include_directories(cuconst_only INTERFACE " + cmake_word(library.include_folder) +
              ")") +
         line("    target_link_libraries(cuconst_only INTERFACE $<LINK_ONLY:cuconst::cuconst>)");
}

}  // namespace

std::string summary_of(const plan& planned, bool is_applied, const std::vector<std::string>& unjudged,
                       const library_paths& library) {
  std::string text;
  for (const finding& each : planned.left) text += describe_left(each);
  for (const request& each : planned.met)
    text += line(shown_place(each.declaration) + ": " + describe_met(each, is_applied));
  for (const request& each : planned.awaiting_rebuild) {
    text += line(shown_place(each.declaration) + ": '" + each.variable + "' is already " +
                 (each.needs_macro ? "shared" : "static") + " here");
  }
  for (const std::string& each : unjudged) text += line("not judged: " + each);
  for (const std::string& each : planned.notes) text += line("note: " + each);
  text += line("cuconst: " + outcome_of(planned, is_applied, unjudged.empty()));
  std::vector<request> shared;
  for (const std::vector<request>* requests : {&planned.met, &planned.awaiting_rebuild})
    append_if(shared, *requests, [](const request& each) { return each.needs_macro; });
  return shared.empty() ? text : text + "\n" + build_advice(shared, library);
}

}  // namespace cuconst::tool::fix
