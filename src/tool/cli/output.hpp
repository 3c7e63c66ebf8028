// What the commands print: a report in the form and the place that the options choose, and a line of
// progress.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "tool/cli/command.hpp"
#include "tool/facts/gather.hpp"
#include "tool/rules/finding.hpp"

namespace cuconst::tool::cli {

// `check` and `run` share these.
struct report_options {
  std::string format = "text";
  std::string output;
  std::vector<std::string> ignore;

  // --format, --output and --ignore, bound to this object.
  std::vector<argument> arguments();

  bool goes_to_file() const { return !output.empty() && output != "-"; }

  // Prints to where --output says, or else to `stream`. It does not apply --ignore.
  void print(const report& what, std::FILE* stream) const;
};

// Whether `stream` is a terminal that understands escape sequences.
bool is_terminal(std::FILE* stream);

// Throws, naming the cause, unless all of `text` was written.
void write_stream(std::FILE* stream, const std::string& text);

// The same for a file, which is replaced whole or not at all.
void write_file(const std::string& path, const std::string& text);

// One line on standard error that says what a long check is doing. It appears only on a terminal and only
// after half a second, and it is erased before the report is printed.
class progress_line {
 public:
  using clock = std::chrono::steady_clock;

  explicit progress_line(std::FILE* stream, clock::duration delay = std::chrono::milliseconds(500));
  ~progress_line();
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;

  void show(const std::string& text);

 private:
  std::FILE* stream_;  // null unless it is a terminal
  clock::time_point next_;
  bool shown_ = false;
};

inline program_facts gather_with_progress(const std::vector<std::string>& paths, variable_filter wanted) {
  progress_line line(stderr);
  return gather(paths, wanted, [&](const std::string& text) { line.show(text); });
}

}  // namespace cuconst::tool::cli
