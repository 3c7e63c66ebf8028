// `cuconst check`: judges a built program without running it.
#include <filesystem>
#include <memory>
#include <stdexcept>

#include "tool/cli/command.hpp"
#include "tool/cli/output.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool::cli {
namespace {

struct check_options {
  report_options report;
  bool werror = false;
  std::vector<std::string> files;
};

int run_check(const check_options& options) {
  for (const std::string& file : options.files) {
    std::error_code missing;
    if (options.report.goes_to_file() && std::filesystem::equivalent(file, options.report.output, missing)) {
      throw std::runtime_error(file + ": is both an input and the --output file");
    }
  }
  const program_facts facts = gather_with_progress(options.files, is_suspect);
  const name_patterns ignored(options.report.ignore);
  report found = judge(facts, ignored);
  offer_fix_command(options.files, ignored, found);
  note_written_by_hand(facts, ignored, found);
  options.report.print(found, stdout);
  const std::size_t failures = options.werror ? found.findings.size() : found.count(severity::error);
  if (failures != 0) return status_errors;
  return found.unjudged.empty() ? status_ok : status_not_judged;
}

}  // namespace

command check_command() {
  const auto options = std::make_shared<check_options>();
  std::vector<argument> arguments = options->report.arguments();
  arguments.push_back({"--werror", &options->werror, "", "Let warnings give exit status 1 too"});
  arguments.push_back(
      {"files", &options->files, "FILE",
       "The executables, libraries, objects and archives of one program; or folders and wheels"});
  return {"check", "Find split variables in a built program, with no GPU",
          R"(Examples:
  cuconst check build/app
  cuconst check build/app build/plugin.so        a plug-in has to be named
  cuconst check build                            each program in a folder
  cuconst check dist/*.whl
  cuconst check --ignore 'scratch_*' build/app   these are per-file on purpose
  cuconst check --format sarif --output cuconst.sarif build/app

Build with -g for the surest verdict and for source lines.
Exit status: 0 no errors, 1 errors, 2 the input could not be judged.)",
          arguments, [options] { return run_check(*options); }};
}

}  // namespace cuconst::tool::cli
