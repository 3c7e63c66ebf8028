// Archives written out by hand.
#include "tool/inputs/input.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

std::string member_of(std::string name, const std::string& body) {
  std::string size = std::to_string(body.size());
  name.resize(48, ' ');
  size.resize(10, ' ');
  return name + size + "`\n" + body + (body.size() % 2 != 0 ? "\n" : "");
}

TEST(Archive, ListsMembersWithShortAndLongNames) {
  const std::string archive = "!<arch>\n" + member_of("/", "index") +
                              member_of("//", "first/\ndir/second.o/\n") + member_of("a.o/", "odd") +
                              member_of("/7", "even");
  const std::vector<archive_member> members = archive_members(bytes(archive));
  ASSERT_EQ(members.size(), 2);
  EXPECT_EQ(members[0].name, "a.o");
  EXPECT_EQ(members[0].content.text(), "odd");
  EXPECT_EQ(members[1].name, "dir/second.o");
  EXPECT_EQ(members[1].content.text(), "even");
  EXPECT_THROW(archive_members(bytes(archive).sub(0, archive.size() - 1)), error);
}

TEST(Archive, ReadsTheNamesOfBsd) {
  const std::string archive = "!<arch>\n" + member_of("#1/12", std::string("__.SYMDEF\0\0\0index", 17)) +
                              member_of("a.o", "short") +
                              member_of("#1/8", std::string("long.o\0\0body", 12));
  const std::vector<archive_member> members = archive_members(bytes(archive));
  ASSERT_EQ(members.size(), 2);
  EXPECT_EQ(members[0].name, "a.o");
  EXPECT_EQ(members[1].name, "long.o");
  EXPECT_EQ(members[1].content.text(), "body");
  EXPECT_THROW(archive_members(bytes("!<arch>\n" + member_of("#1/9", "name"))), error);
}

}  // namespace
}  // namespace cuconst::tool
