// The loader's cache, written out by hand, and the order of the search.
#include "tool/inputs/search_path.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace cuconst::tool {
namespace {

TEST(Libraries, TheCacheGivesThePathOfAWholeName) {
  std::string cache = "glibc-ld.so.cache1.1";
  cache.resize(48 + 24);
  cache.append("/opt/libx.so.1").push_back('\0');
  bytes(cache).patch<std::uint32_t>(20, 1);
  bytes(cache).patch<std::uint32_t>(48 + 4, 72 + 5);
  bytes(cache).patch<std::uint32_t>(48 + 8, 72);
  EXPECT_EQ(paths_in_loader_cache(bytes(cache), "libx.so.1"), std::vector<std::string>{"/opt/libx.so.1"});
  EXPECT_TRUE(paths_in_loader_cache(bytes(cache), "libx.so").empty());
  bytes(cache).patch<std::uint32_t>(20, 9);
  EXPECT_THROW(paths_in_loader_cache(bytes(cache), "libx.so"), error);
}

TEST(Libraries, ARunpathHidesTheInheritedRpath) {
  library_needs file;
  file.origin = "/app";
  EXPECT_EQ(library_candidates("libx.so", file, {"/inherited"}, file).front(), "/inherited/libx.so");
  file.runpath = {"/own"};
  const std::vector<std::string> paths = library_candidates("libx.so", file, {"/inherited"}, file);
  EXPECT_EQ(std::count(paths.begin(), paths.end(), "/inherited/libx.so"), 0);
  EXPECT_EQ(std::count(paths.begin(), paths.end(), "/own/libx.so"), 1);
  EXPECT_EQ(library_candidates("${ORIGIN}/sub/libx.so", file, {}, file).front(), "/app/sub/libx.so");
}

}  // namespace

// Only a script that stands for a library has inputs. Source code must not pass for one.
namespace {

TEST(LinkerScript, ListsItsInputsAndFolders) {
  const linker_script script = read_linker_script(
      "/* INPUT(no) */ OUTPUT_FORMAT(elf64-x86-64) SEARCH_DIR(\"=/opt/my lib\"); GROUP(a.so,AS_NEEDED(-lb)) "
      "INPUT ( c.a )");
  EXPECT_EQ(script.inputs, (std::vector<std::string>{"a.so", "-lb", "c.a"}));
  EXPECT_EQ(script.folders, std::vector<std::string>{"/opt/my lib"});
}

TEST(LinkerScript, AnyOtherTextHasNoInputs) {
  for (const char* text :
       {"", "INPUT(a.so", "INPUT(a.so) SECTIONS { }", "int main() { INPUT(x); }", "/* INPUT(a)", "\""}) {
    EXPECT_TRUE(read_linker_script(text).inputs.empty()) << text;
  }
}

}  // namespace
}  // namespace cuconst::tool
