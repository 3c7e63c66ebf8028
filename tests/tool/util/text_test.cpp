// Names from a binary must stay text, on a terminal and in a shell.
#include "tool/util/text.hpp"

#include <gtest/gtest.h>

#include <cstdio>

namespace cuconst::tool {
namespace {

TEST(Text, EscapesControlsAndInvalidUtf8) {
  const std::string valid = "gr\u00F6\u00DFe \U0001F600";
  EXPECT_EQ(printable(valid), valid);
  EXPECT_EQ(printable("\033[2J\n\x7F"), "\\x1b[2J\\x0a\\x7f");
  EXPECT_EQ(printable("\xC2\x9B \xC0\xAF \xED\xA0\x80 \xE2\x82"),
            "\\xc2\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x82");
}

TEST(Text, BashReadsAShellWordBackUnchanged) {
  for (const std::string name :
       {"sim::x", "t<int, 2>", "it's $(echo no) `echo no` *", "a\\n'\033\377b", ""}) {
    const std::string word = shell_word(name);
    EXPECT_EQ(printable(word), word);
    std::FILE* output = popen(("bash <<'END'\nprintf '[%s]' " + word + "\nEND").c_str(), "r");
    ASSERT_NE(output, nullptr);
    std::string echoed(100, '\0');
    echoed.resize(std::fread(echoed.data(), 1, echoed.size(), output));
    pclose(output);
    EXPECT_EQ(echoed, "[" + name + "]");
  }
}

TEST(Text, ShortensListsAndLongNames) {
  EXPECT_EQ(listed({"a", "b", "c"}), "a, b and c");
  EXPECT_EQ(listed({"a", "b", "c", "d"}, 2), "a, b and 2 more");
  EXPECT_EQ(abridged("scale<float>"), "scale<float>");
  EXPECT_EQ(abridged("scale<" + std::string(100, 'x') + ">"), "scale<...>");
}

}  // namespace
}  // namespace cuconst::tool
