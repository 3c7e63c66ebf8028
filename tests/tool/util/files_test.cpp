// A file is replaced whole or not at all.
#include "tool/util/files.hpp"

#include <cerrno>
#include <filesystem>

#include "tool/test_folder.hpp"
#include "tool/util/mapped_file.hpp"

namespace cuconst::tool {
namespace {

TEST(ReplaceFile, AFailureLeavesTheOldTextAndNoDraft) {
  const test_folder folder;
  const std::string path = folder.path + "/file";
  ASSERT_FALSE(replace_file(path, "old", 0600));
  const auto fill_the_disk = [](int) {
    errno = ENOSPC;
    return false;
  };
  EXPECT_EQ(replace_file(path, "new", 0600, fill_the_disk), std::errc::no_space_on_device);
  EXPECT_EQ(mapped_file(path).content().text(), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 1);

  ASSERT_FALSE(replace_file(path, "new", 0600));
  EXPECT_EQ(mapped_file(path).content().text(), "new");
}

}  // namespace
}  // namespace cuconst::tool
