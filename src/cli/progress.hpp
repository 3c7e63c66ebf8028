// One line on standard error that says what a long check is doing. It appears only on a terminal and only
// after half a second, and it is erased before the report is printed.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "check/gather.hpp"

namespace cuconst::cli {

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

inline check::program_facts gather_with_progress(const std::vector<std::string>& paths,
                                                 check::extent wanted) {
  progress_line line(stderr);
  return check::gather(paths, wanted, [&](const std::string& text) { line.show(text); });
}

}  // namespace cuconst::cli
