// `cuconst list`: shows what the checker knows about each variable, and judges nothing.
#include <memory>

#include "tool/cli/command.hpp"
#include "tool/cli/output.hpp"
#include "tool/report/report.hpp"

namespace cuconst::tool::cli {

command list_command() {
  struct list_options {
    std::string format = "text";
    std::vector<std::string> files;
  };
  const auto options = std::make_shared<list_options>();
  const auto run = [options] {
    const program_facts facts = gather_with_progress(options->files, everything);
    write_stream(stdout, options->format == "json" ? as_json(facts) : as_text(facts));
    return facts.unjudged.empty() ? status_ok : status_not_judged;
  };
  return {"list",
          "Show each device variable's copies, readers and writers",
          R"(Examples:
  cuconst list build/app
  cuconst list --format json solver.o upload.o)",
          {{"--format", &options->format, "FORMAT", "text (the default) or json", {"text", "json"}},
           {"files", &options->files, "FILE", "Files, folders or wheels, as for check"}},
          run};
}

}  // namespace cuconst::tool::cli
