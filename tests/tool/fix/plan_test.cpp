// Which files on disk are edited, and which are left alone. Each test starts from a header in the working
// folder.
#include "tool/fix/plan.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tool/source/source_file.hpp"
#include "tool/test_folder.hpp"

namespace cuconst::tool::fix {
namespace {

namespace fs = std::filesystem;

class Plan : public testing::Test {
 protected:
  Plan() {
    fs::create_directory(project);
    std::ofstream(header) << text;
    wanted.variable = "x";
    wanted.declaration = {header, 1};
    wanted.binaries = {project / "app"};
    rebuild();
  }

  void rebuild() const { std::ofstream(project / "app") << "new"; }
  plan planned() const { return make_plan({{wanted}, {}, {}}, project, {}); }

  // Applies the plan, which must leave the header alone for this reason.
  void expect_left_to_user(const std::string& reason) const {
    plan result = planned();
    apply(result);
    EXPECT_TRUE(result.edits.empty());
    ASSERT_EQ(result.left.size(), 1U);
    EXPECT_NE(result.left[0].message.find(reason), std::string::npos) << result.left[0].message;
    EXPECT_EQ(read_source(header), text);
  }

  test_folder folder;
  const fs::path project = fs::canonical(folder.path) / "project";
  const fs::path header = project / "x.cuh";
  const std::string text = "__constant__ int x;\n";
  request wanted;
};

TEST_F(Plan, OnlyApplyingChangesTheFileAndOnlyOnce) {
  plan first = planned();
  EXPECT_EQ(read_source(header), text);
  apply(first);
  EXPECT_EQ(read_source(header), "#include <cuconst/declare.hpp>\n" + text + "CUCONST_SHARE(x);\n");
  const plan second = planned();
  EXPECT_TRUE(second.edits.empty() && second.left.empty());
  EXPECT_EQ(second.awaiting_rebuild.size(), 1U);
}

TEST_F(Plan, LeavesAFileThatIsNewerThanTheProgram) {
  fs::last_write_time(project / "app", fs::last_write_time(header) - std::chrono::seconds(1));
  expect_left_to_user("has changed since the build");
}

TEST_F(Plan, LeavesAFileThatChangedAfterPlanning) {
  plan result = planned();
  std::ofstream(header) << "saved meanwhile";
  apply(result);
  EXPECT_EQ(result.left.size(), 1U);
  EXPECT_EQ(read_source(header), "saved meanwhile");
}

TEST_F(Plan, LeavesWhatIsNoFile) {
  for (const fs::path& path : {project / "gone.cuh", project}) {
    wanted.declaration.file = path;
    expect_left_to_user("cannot be found");
  }
}

TEST_F(Plan, NoPathLeadsOutOfTheWorkingFolder) {
  const fs::path outside = project.string() + "-other";
  fs::rename(header, outside);
  fs::create_symlink(outside, header);
  for (const fs::path& path : {outside, header, fs::path("../project-other")}) {
    wanted.declaration.file = path;
    expect_left_to_user("outside the working folder");
  }
  fs::remove(header);
  fs::create_hard_link(outside, header);
  wanted.declaration.file = header;
  expect_left_to_user("hard link");
}

TEST_F(Plan, LeavesASystemHeader) {
  wanted.declaration.file = "/usr/include/stdio.h";
  expect_left_to_user("system header");
  fs::create_directory(project / "site-packages");
  wanted.declaration.file = project / "site-packages/x.cuh";
  fs::copy(header, wanted.declaration.file);
  expect_left_to_user("system header");
}

TEST_F(Plan, LeavesAFileInABuildFolder) {
  std::ofstream(project / "../CMakeCache.txt") << "";
  EXPECT_EQ(planned().edits.size(), 1U);
  std::ofstream(project / "CMakeCache.txt") << "";
  expect_left_to_user("build folder");
  std::ofstream(project / "CMakeLists.txt") << "";
  EXPECT_EQ(planned().edits.size(), 1U);
}

TEST_F(Plan, FindsAFileWhoseFoldersWereMapped) {
  wanted.declaration.file = "build/x.cuh";
  EXPECT_EQ(planned().edits.size(), 1U);
  wanted.declaration.file = "/elsewhere/x.cuh";
  expect_left_to_user("cannot be found");
}

TEST_F(Plan, AMemberHasTheTimeOfItsArchive) {
  wanted.binaries = {project / "app(x.o)"};
  EXPECT_EQ(planned().edits.size(), 1U);
}

TEST_F(Plan, AMacroThatANewerProgramLacksIsNoCure) {
  std::ofstream(header) << text << "#ifdef NEVER\nCUCONST_SHARE(x);\n#endif\n";
  fs::last_write_time(project / "app", fs::last_write_time(header) + std::chrono::seconds(1));
  const plan result = planned();
  EXPECT_TRUE(result.awaiting_rebuild.empty());
  ASSERT_EQ(result.left.size(), 1U);
  EXPECT_NE(result.left[0].message.find("line 3"), std::string::npos);
}

TEST_F(Plan, LeavesAReadOnlyFile) {
  fs::permissions(header, fs::perms::owner_read);
  expect_left_to_user("read-only");
}

TEST_F(Plan, LeavesAHeaderThatIsIncludedInsideANamespace) {
  std::ofstream(project / "user.cu") << "namespace a {\n#include \"x.cuh\"\n}\n";
  expect_left_to_user("user.cu:2");
}

}  // namespace
}  // namespace cuconst::tool::fix
