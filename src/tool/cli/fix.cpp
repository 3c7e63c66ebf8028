// `cuconst fix`: adds the one-line cure to the sources of a built program. Standard output has the diff and
// nothing else, so that it can be piped.
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <memory>
#include <utility>

#include "tool/cli/command.hpp"
#include "tool/cli/installation.hpp"
#include "tool/cli/output.hpp"
#include "tool/fix/diff.hpp"
#include "tool/fix/share_option.hpp"
#include "tool/fix/summary.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::cli {
namespace {

struct fix_options {
  bool apply = false;
  std::vector<std::string> share;
  std::vector<std::string> ignore;
  std::vector<std::string> files;
};

// The tool is in an installed tree, or in a build folder of the repository. Failing both, the paths are the
// manual's.
fix::library_paths find_library() {
  const auto beside_library = [](const char* path) { return (library_folder() / path).lexically_normal(); };
  const std::filesystem::path installed = beside_library(CUCONST_LIB_TO_DATA "/cuconst");
  std::error_code unreadable;
  if (std::filesystem::exists(installed / "cuconst.cpp", unreadable)) {
    return {beside_library(CUCONST_LIB_TO_INCLUDE), installed, beside_library("cmake/cuconst")};
  }
  for (auto folder = library_folder(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / "cuconst.cpp", unreadable)) return {folder / "include", folder, ""};
  }
  return {"cuconst/include", "cuconst", ""};
}

int run_fix(const fix_options& options) {
  const program_facts facts =
      gather_with_progress(options.files, options.share.empty() ? fix::may_need_edit : everything);
  const std::set<std::string> named = fix::variables_named(options.share, facts.variables);
  const name_patterns ignored(options.ignore);
  const std::filesystem::path folder = std::filesystem::current_path();
  const report found = judge(facts, ignored);

  source_locator sources(folder);
  const refused_symbols refused = any(facts.variables, fix::lacks_upload)
                                      ? find_refused_symbols(sources.index().files())
                                      : refused_symbols();
  fix::choice chosen = fix::choose(facts, found.findings, named, refused, ignored);
  chosen.notes.insert(chosen.notes.end(), found.notes.begin(), found.notes.end());
  fix::plan planned = fix::make_plan(std::move(chosen), sources, options.files);

  if (options.apply) {
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error to report, like a full disk
    fix::apply(planned);
  } else {
    for (const fix::file_edit& each : planned.edits) {
      const std::string diff =
          fix::unified_diff(each.file.lexically_relative(folder), each.text, each.changes);
      write_stream(stdout, isatty(STDOUT_FILENO) != 0 ? fix::for_terminal(diff) + "\n" : diff);
    }
  }
  write_stream(stderr, fix::summary_of(planned, options.apply, found.unjudged, find_library()));
  if (any(planned.left, [](const finding& each) { return each.severity == severity::error; }))
    return status_errors;
  return found.unjudged.empty() ? status_ok : status_not_judged;
}

}  // namespace

command fix_command() {
  const auto options = std::make_shared<fix_options>();
  return {
      "fix",
      "Add the one-line cure to the sources of a built program",
      R"(Examples:
  cuconst fix build/app                        print the edit as a diff
  cuconst fix --apply build/app                make it
  cuconst fix --apply --share view build/app   also share one whose copies could differ on purpose

Build with -g, and run it in the project's root: it edits only files under the working folder.
Exit status: 0 the edit leaves no error, 1 errors or questions are left to you, 2 the input could not be judged.)",
      {{"--apply", &options->apply, "", "Edit the files, in place of printing a diff"},
       {"--share", &options->share, "NAMES", "Share these too, with commas; * and ? are wildcards"},
       {"--ignore", &options->ignore, "NAME", "Leave NAME alone, as per-file on purpose; can be repeated"},
       {"files", &options->files, "FILE", "The files of one program, as for check"}},
      [options] { return run_fix(*options); }};
}

}  // namespace cuconst::tool::cli
