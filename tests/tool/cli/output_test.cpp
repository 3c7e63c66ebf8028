// Progress goes to a pseudo-terminal, and is read back from its other end.
#include "tool/cli/output.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>

namespace cuconst::tool::cli {
namespace {

std::string shown_on_terminal(progress_line::clock::duration delay) {
  setenv("TERM", "xterm", 1);
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  if (screen < 0 || grantpt(screen) != 0 || unlockpt(screen) != 0) return "no terminal";
  std::FILE* terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
  progress_line(terminal, delay).show("reading \033app");
  std::fputs("|", terminal);
  std::fflush(terminal);
  std::string text;
  for (char c = 0; read(screen, &c, 1) == 1 && c != '|';) text += c;
  std::fclose(terminal);
  close(screen);
  return text;
}

TEST(Progress, AppearsOnlyWhenLongAndIsErased) {
  const std::string at_once = shown_on_terminal({});
  EXPECT_EQ(at_once, "\r\033[K\033[?7lcuconst: reading \\x1bapp\033[?7h\r\033[K");
  EXPECT_EQ(shown_on_terminal(std::chrono::hours(1)), "");
}

TEST(Progress, NeverGoesToAFile) {
  std::FILE* file = std::tmpfile();
  ASSERT_NE(file, nullptr);
  progress_line(file, {}).show("reading app");
  EXPECT_EQ(std::ftell(file), 0);
  std::fclose(file);
}

}  // namespace
}  // namespace cuconst::tool::cli
