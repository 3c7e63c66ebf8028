// `cuconst run`: runs a program with the observer injected, and reports what the observer saw.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <stdexcept>

#include "tool/cli/command.hpp"
#include "tool/cli/installation.hpp"
#include "tool/cli/output.hpp"
#include "tool/cli/run_child.hpp"
#include "tool/report/report.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/files.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";
constexpr const char* observer_name = "libcuconst-observer.so";
constexpr int status_cannot_execute = 126;
constexpr int status_not_found = 127;

struct run_options {
  report_options report;
  int error_exitcode = 0;
  std::vector<std::string> program;
};

class temporary_folder {
 public:
  temporary_folder() {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::runtime_error(path_ + ": cannot be made: " + std::strerror(errno) + "; set TMPDIR");
    }
  }
  ~temporary_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_ = fs::path(temporary_root()) / "cuconst-run-XXXXXX";
};

std::string observer_path() {
  if (!CUCONST_HAS_OBSERVER) {
    throw std::runtime_error(
        "this build lacks the observer that 'cuconst run' needs; "
        "build cuconst again where the headers of the CUDA toolkit and of CUPTI are installed");
  }
  std::string path = library_folder() / "cuconst" / observer_name;
  // The driver says nothing if it cannot load it.
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    throw std::runtime_error(std::string("cannot load the observer: ") + dlerror());
  }
  return path;
}

// So that a long run does not end in a report with nowhere to go.
void require_writable(const fs::path& output) {
  std::error_code missing;
  const bool is_folder = fs::is_directory(output, missing);
  const bool in_place =
      fs::exists(output, missing) && !fs::is_regular_file(fs::symlink_status(output, missing));
  const fs::path needed = in_place ? output : fs::absolute(output).parent_path();
  if (is_folder || ::access(needed.c_str(), W_OK) != 0) {
    throw std::runtime_error(output.string() +
                             ": cannot be written: " + std::strerror(is_folder ? EISDIR : errno));
  }
}

// Each architecture of this machine's GPUs once, as `sm_90`; none if there is no driver. The observer must
// not ask, since it runs inside CUDA's calls. The functions are looked up, so that the command needs no CUDA
// header.
std::vector<std::string> card_architectures() {
  constexpr int major_version = 75;  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
  constexpr int minor_version = 76;
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (driver == nullptr) return {};
  const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto device_at = reinterpret_cast<int (*)(int*, int)>(dlsym(driver, "cuDeviceGet"));
  const auto attribute = reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  if (start == nullptr || device_at == nullptr || attribute == nullptr || start(0) != 0) return {};
  std::vector<std::string> found;
  for (int ordinal = 0, device = 0; device_at(&device, ordinal) == 0; ++ordinal) {
    int major = 0;
    int minor = 0;
    if (attribute(&major, major_version, device) != 0 || attribute(&minor, minor_version, device) != 0)
      continue;
    const std::string name = "sm_" + std::to_string(major * 10 + minor);
    if (std::count(found.begin(), found.end(), name) == 0) found.push_back(name);
  }
  return found;
}

std::string why_nothing_was_watched(const std::string& rival) {
  if (!rival.empty()) {
    return "another profiler or debugger (" + rival + ") is injected through " + injection_variable +
           ", and only one tool can be; run without it";
  }
  if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) == nullptr) {
    return "the program never used CUDA, or could not: this machine has no CUDA driver (libcuda.so.1)";
  }
  return std::string("the program never used CUDA, or it cleared or replaced ") + injection_variable +
         " first, as profilers and sudo do";
}

// Returns false, after saying why, if the report did not reach its destination.
bool deliver(const report& found, const report_options& options) {
  try {
    options.print(found, stderr);
    return true;
  } catch (const std::exception& failure) {
    // The run may be costly to repeat.
    const std::string text = options.output.empty() ? "" : as_text(found, false);
    std::fprintf(stderr, "%scuconst: %s\n", text.c_str(), printable(failure.what()).c_str());
    return false;
  }
}

int run_program(const run_options& options) {
  if (options.error_exitcode < 0 || options.error_exitcode > 255) {
    throw std::runtime_error("--error-exitcode must be from 0 to 255");
  }
  std::error_code missing;
  if (fs::equivalent(options.program[0], options.report.output, missing)) {
    throw std::runtime_error(options.program[0] + ": is both the program and the --output file");
  }
  if (options.report.goes_to_file()) require_writable(options.report.output);
  const std::string observer = observer_path();
  const char* injected = std::getenv(injection_variable);
  const std::string rival =
      injected == nullptr || fs::path(injected).filename() == observer_name ? "" : injected;

  child_end end;
  journal_content journal;
  {
    const temporary_folder folder;
    if (rival.empty()) setenv(injection_variable, observer.c_str(), 1);
    setenv(journal_variable, folder.path().c_str(), 1);
    end = run_child(options.program);
    unsetenv(injection_variable);  // this process may yet start CUDA itself
    journal = read_journal(folder.path());
  }
  if (end.start_error != 0) {
    std::fprintf(stderr, "cuconst: %s: cannot be run: %s\n", printable(options.program[0]).c_str(),
                 std::strerror(end.start_error));
    return end.start_error == ENOENT ? status_not_found : status_cannot_execute;
  }

  report found = judge(gather_run(journal, card_architectures), name_patterns(options.report.ignore));
  if (journal.totals.processes == 0 && found.unjudged.empty()) {
    found.unjudged.push_back(why_nothing_was_watched(rival));
  }
  const bool delivered = deliver(found, options.report);
  if (options.error_exitcode != 0 && !found.findings.empty()) return options.error_exitcode;
  const int status = end_like(end);
  return status == status_ok && !delivered ? status_not_judged : status;
}

}  // namespace

command run_command() {
  const auto options = std::make_shared<run_options>();
  std::vector<argument> arguments = options->report.arguments();
  arguments.push_back(
      {"--error-exitcode", &options->error_exitcode, "N", "Exit with status N if there is any finding"});
  arguments.push_back({"program", &options->program, "PROGRAM", "The program to run, and its arguments"});
  return {"run",
          "Run a program, and find launches that read a wrong or racing constant",
          R"(Examples:
  cuconst run -- build/app --steps 100
  cuconst run -- python3 train.py
  cuconst run --error-exitcode 1 --format json --output report.json -- build/app

The program needs no rebuild. With -g, findings have source lines.
The report goes to standard error, and the exit status is the program's own.)",
          arguments,
          [options] { return run_program(*options); },
          true};
}

}  // namespace cuconst::tool::cli
