// Which files on disk are edited, and which are left alone. Each test starts from a header in the working
// folder.
#include "tool/fix/plan.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tool/fix/diff.hpp"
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
    wanted.sources = {"main.cu"};
    rebuild();
  }

  void rebuild() const { std::ofstream(project / "app") << "new"; }
  plan planned() const {
    choice chosen{{wanted}, {}, {}};
    append(chosen.requests, more);
    source_locator sources(project);
    return make_plan(chosen, sources, {});
  }

  void save(const fs::path& file, const std::string& content) const {
    fs::create_directories((project / file).parent_path());
    std::ofstream(project / file) << content;
    rebuild();
  }

  // The header says extern on its first line, and the file `owner` has the definition on its second.
  void make_extern(const std::string& declaration, const std::string& definition) {
    save(header, text = declaration);
    save(owner, "#include <cstdio>\n" + definition);
    wanted.linkage = static_for::extern_without_rdc;
    wanted.definition = {owner, 2};
  }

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
  const fs::path owner = project / "src/owner.cu";
  std::string text = "__constant__ int x;\n";
  request wanted;
  std::vector<request> more;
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
  save("main.cu", "#include \"../project-other\"\n#include \"x.cuh\"\n");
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
  expect_left_to_user("cannot be found");
  save("main.cu", "#include <x.cuh>\n");
  EXPECT_EQ(planned().edits.size(), 1U);
  wanted.declaration.file = "/elsewhere/x.cuh";
  expect_left_to_user("cannot be found");
}

TEST_F(Plan, OfTwinsItEditsTheOneThatTheProgramIncludes) {
  wanted.declaration.file = "x.cuh";
  save("variant/x.cuh", text);
  save("variant/main.cu", "#include \"x.cuh\"\n");
  EXPECT_EQ(planned().edits.at(0).file, project / "variant/x.cuh");
  save("main.cu", "#include \"x.cuh\"\n");
  expect_left_to_user("the build may have used");
  save("variant/app", "");
  wanted.binaries = {project / "variant/app"};
  EXPECT_EQ(planned().edits.at(0).file, project / "variant/x.cuh");
}

TEST_F(Plan, AZeroInTheTextIsADefaultToo) {
  wanted.may_have_default = true;
  EXPECT_EQ(planned().edits.size(), 1U);
  for (const std::string value : {" = 0", "{}", "(0)"}) {
    save(header, text = "__constant__ int x" + value + ";\n");
    expect_left_to_user("keep the initial value");
  }
}

TEST_F(Plan, ASiblingGoesOnlyWhereTheFaultIsCured) {
  save(header, text = "__constant__ int x, y;\n");
  more = {wanted};
  more[0].variable = "y";
  more[0].is_sibling = true;
  EXPECT_EQ(planned().met.size(), 2U);
  wanted.variable = "gone";
  expect_left_to_user("does not declare it");
}

TEST_F(Plan, AnExternBecomesStaticAndTakesOverItsDefinition) {
  make_extern("extern __constant__ int x[2];\n", "__constant__ int x[2] = {1,\n  2};\nint after;\n");
  plan result = planned();
  const file_edit& of_owner = result.edits.at(0);
  EXPECT_EQ(unified_diff("o", of_owner.text, of_owner.changes),
            "--- a/o\n+++ b/o\n@@ -1,4 +1,3 @@\n #include <cstdio>\n-__constant__ int x[2] = {1,\n-  2};\n"
            "+#include \"../x.cuh\"\n int after;\n");
  apply(result);
  EXPECT_EQ(read_source(header),
            "#include <cuconst/declare.hpp>\nstatic __constant__ int x[2] = {1,\n  2};\nCUCONST_SHARE(x);\n");
  EXPECT_EQ(read_source(owner), "#include <cstdio>\n#include \"../x.cuh\"\nint after;\n");
}

TEST_F(Plan, TheVariablesOfOneStatementBecomeStaticTogether) {
  make_extern("extern __constant__ int x, y;", "__constant__ int x = 1, y; // why\n");
  expect_left_to_user("also declares one that is to stay");
  more = {wanted};
  more[0].variable = "y";
  wanted.needs_macro = more[0].needs_macro = false;
  plan result = planned();
  apply(result);
  EXPECT_EQ(read_source(header), "static __constant__ int x = 1, y;");
  EXPECT_EQ(read_source(owner), "#include <cstdio>\n#include \"../x.cuh\"\n // why\n");
}

TEST_F(Plan, LeavesAnExternWhoseEditWouldNotCompile) {
  const std::string declaration = "extern __constant__ int x;\n";
  for (const char* both :
       {"struct row { int at; };\n", "inline int twice(int) { return 2; }\n", "const int n = 1;\n"}) {
    make_extern(declaration + both, "__constant__ int x;\n" + std::string(both));
    expect_left_to_user("both define");
  }
  make_extern(declaration + "extern __device__ int y;\n", "__constant__ int x;\n__device__ int y;\n");
  expect_left_to_user("both define 'y'");
  make_extern(declaration, "__constant__ int x = LIMIT;\n");
  expect_left_to_user("may mean nothing in the header");
  make_extern(declaration, "static __constant__ int x;\n");
  expect_left_to_user("that file's own");
  make_extern(declaration, "__constant__ int x;\n#define OWNER\n#include \"../x.cuh\"\n");
  expect_left_to_user("hides the extern declaration");
}

TEST_F(Plan, LeavesAnExternWhoseOwnerCannotIncludeTheHeader) {
  const std::string declaration = "extern __constant__ int x;\n";
  for (const char* once : {"__global__ void step(int* to) { *to = x; }\n", "int step;\n"}) {
    make_extern(declaration + once, "__constant__ int x;\n");
    expect_left_to_user("'step', which only one file may");
  }
  make_extern(declaration + "#define N 4\n", "__constant__ int x;\nconst int N = 4;\n");
  expect_left_to_user("both define 'N'");
  make_extern(
      declaration + R"(static int a; const int b = 1; extern int c; int d(); inline int e() { return 1; }
    __device__ __forceinline__ int f() { return x; } HD int g() { return 1; } namespace { int h; }
    struct i { int j() { return 1; } }; enum class k : char { l }; template <class T> __global__ void m() {}
    struct __align__(16) n { int o; }; struct alignas(8) p : i {}; typedef struct { int q; } r;
    static_assert(sizeof(r) == 4, ""); namespace s = std; using namespace std;)",
      "__constant__ int x;\n");
  EXPECT_EQ(planned().edits.size(), 2U);
}

TEST_F(Plan, AnExternOfAnInnerHeaderMustBecomeStaticToo) {
  save("y.cuh", "extern __constant__ int y;\n");
  make_extern("extern __constant__ int x;\n#include \"y.cuh\"\n",
              "__constant__ int x;\n__constant__ int y;\n");
  expect_left_to_user("both define 'y'");
  more = {wanted};
  more[0].variable = "y";
  more[0].declaration.file = project / "y.cuh";
  more[0].definition.line = 3;
  EXPECT_EQ(planned().edits.size(), 3U);
  save("y.cuh", "extern __constant__ int y;\nint once;\n");
  EXPECT_TRUE(planned().edits.empty());
}

TEST_F(Plan, AnExternDoesNotLoseTheAlignmentOfItsDefinition) {
  make_extern("extern __constant__ int x[4];\n", "__constant__ __align__(16) int x[4];\n");
  expect_left_to_user("only its definition has __align__");
  make_extern("extern __constant__ __align__(16) int x[4];\n", "__constant__ __align__(16) int x[4];\n");
  EXPECT_EQ(planned().edits.size(), 2U);
}

TEST_F(Plan, AnEditOfTwoFilesIsMadeWholeOrNotAtAll) {
  make_extern("extern __constant__ int x;\n", "__constant__ int x;\n");
  const std::string definition = read_source(owner);
  plan result = planned();
  std::ofstream(header) << "saved meanwhile";
  apply(result);
  EXPECT_EQ(result.left.size(), 1U);
  EXPECT_EQ(read_source(owner), definition);
}

TEST_F(Plan, FindsTheUploadsThatCudaRefuses) {
  save("main.cu", R"(const void* symbol(); int& reference(); int* pointer();
    void f() { cudaMemcpyToSymbol(symbol(), a); cudaMemcpyToSymbol(reference(), a); puts("label");
               hipMemcpyToSymbolAsync(sim::pointer(), a); cudaMemcpyToSymbol("sim::x", a); }  // cudaMemcpyToSymbol("y", a);
    )");
  const refused_symbols found = find_refused_symbols({project / "main.cu"});
  EXPECT_EQ(found.getters, std::set<std::string>{"pointer"});
  EXPECT_EQ(found.strings, std::set<std::string>{"sim::x"});
}

TEST_F(Plan, FindsALookUpByName) {
  save("main.cu",
       R"(void f() { cudaGetSymbolAddress((void**)&at(1, 2), "x"); myGetSymbolAddress(); g(1, "y"); })");
  EXPECT_EQ(find_refused_symbols({project / "main.cu"}).looked_up, std::set<std::string>{"x"});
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
