// A report that was cut short must not pass for a whole one, so every write is checked, and a file is
// replaced in one step.
#include "tool/cli/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "tool/report/report.hpp"
#include "tool/util/files.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::cli {
namespace {

bool put(std::FILE* stream, const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

bool put_file(const std::string& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  if (file == nullptr) return false;
  const bool written = put(file, text);
  return std::fclose(file) == 0 && written;
}

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0');
}

}  // namespace

std::vector<argument> report_options::arguments() {
  return {{"--format", &format, "FORMAT", "text (the default), json or sarif", {"text", "json", "sarif"}},
          {"--output", &output, "FILE", "Write the report to FILE; - is standard output"},
          {"--ignore", &ignore, "NAME",
           "Take NAME as per-file on purpose; * and ? are wildcards; can be repeated"}};
}

void report_options::print(const report& what, std::FILE* stream) const {
  const report_form form = format == "json"    ? report_form::json
                           : format == "sarif" ? report_form::sarif
                                               : report_form::text;
  if (goes_to_file()) return write_file(output, render(what, form, false));
  if (!output.empty()) stream = stdout;
  write_stream(stream, render(what, form, wants_colour(stream)));
}

bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (kind == nullptr || std::strcmp(kind, "dumb") != 0);
}

void write_stream(std::FILE* stream, const std::string& text) {
  if (!put(stream, text))
    throw std::runtime_error(std::string("cannot write the output: ") + std::strerror(errno));
}

void write_file(const std::string& path, const std::string& text) {
  // Renaming over a link, a pipe or a device would replace it instead of writing to it.
  struct stat status {};
  const bool in_place = lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  std::error_code failure;
  if (!in_place) {
    failure = replace_file(path, text, DEFFILEMODE);
  } else if (!put_file(path, text)) {
    failure.assign(errno, std::generic_category());
  }
  if (failure) throw std::runtime_error(path + ": cannot be written: " + failure.message());
}

progress_line::progress_line(std::FILE* stream, clock::duration delay)
    : stream_(is_terminal(stream) ? stream : nullptr), next_(clock::now() + delay) {}

progress_line::~progress_line() {
  if (!shown_) return;
  std::fputs("\r\033[K", stream_);
  std::fflush(stream_);
}

// Line wrapping is turned off while the line is drawn, so that a long path cannot spill onto a second line
// that would never be erased.
void progress_line::show(const std::string& text) {
  if (stream_ == nullptr || clock::now() < next_) return;
  next_ = clock::now() + std::chrono::milliseconds(100);
  shown_ = true;
  std::fprintf(stream_, "\r\033[K\033[?7lcuconst: %s\033[?7h", printable(text).c_str());
  std::fflush(stream_);
}

}  // namespace cuconst::tool::cli
