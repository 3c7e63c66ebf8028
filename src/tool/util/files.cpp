// A draft is hidden, and has a name that is drawn at random, so that two processes cannot meet in it.
#include "tool/util/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>

namespace cuconst::tool {
namespace {

// While it lives a signal waits, and so cannot leave a draft behind.
class signals_held {
 public:
  signals_held() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  ~signals_held() { sigprocmask(SIG_SETMASK, &before_, nullptr); }
  signals_held(const signals_held&) = delete;
  signals_held& operator=(const signals_held&) = delete;

 private:
  sigset_t before_{};
};

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::error_code last_failure() { return {errno, std::generic_category()}; }

}  // namespace

std::string identity_of(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path whole = std::filesystem::absolute(path, failure);
  const std::filesystem::path real = std::filesystem::weakly_canonical(whole, failure);
  return failure ? whole : real;
}

// std::filesystem::temp_directory_path would fail for an empty TMPDIR, which other tools take as unset.
std::string temporary_root() {
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::absolute(folder != nullptr && *folder != '\0' ? folder : "/tmp");
}

std::error_code replace_file(const std::string& path, std::string_view text, mode_t mode,
                             const std::function<bool(int)>& finish) {
  const signals_held held;
  const std::string draft_name = ".cuconst-" + std::to_string(std::random_device()());
  const std::filesystem::path draft_path = std::filesystem::path(path).replace_filename(draft_name);
  const int draft = open(draft_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (draft < 0) return last_failure();
  std::error_code failure;
  if (!write_all(draft, text) || (finish && !finish(draft))) failure = last_failure();
  if (close(draft) != 0 && !failure) failure = last_failure();
  if (!failure) std::filesystem::rename(draft_path, path, failure);
  if (failure) unlink(draft_path.c_str());
  return failure;
}

}  // namespace cuconst::tool
