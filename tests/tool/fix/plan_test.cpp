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
            "#pragma once\n#include <cuconst/declare.hpp>\nstatic __constant__ int x[2] = {1,\n  "
            "2};\nCUCONST_SHARE(x);\n");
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
  EXPECT_EQ(read_source(header), "#pragma once\nstatic __constant__ int x = 1, y;");
  EXPECT_EQ(read_source(owner), "#include <cstdio>\n#include \"../x.cuh\"\n // why\n");
}

TEST_F(Plan, LeavesAnExternWhoseEditWouldNotCompile) {
  const std::string declaration = "extern __constant__ int x;\n";
  for (const char* both :
       {"struct row { int at; };\n", "inline int twice(int) { return 2; }\n", "const int n = 1;\n",
        "enum { low, high = 2 };\n", "template <class T> T same(T x) { return x; }\n"}) {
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
  expect_left_to_user("its macro 'N'");
  make_extern(declaration + "void set(int to = 1);\n", "__constant__ int x;\nvoid set(int to = 1) {}\n");
  expect_left_to_user("both give 'set' a default argument");
  make_extern(declaration + "void set(int to = 1);\n", "__constant__ int x;\nvoid set(int to) { to = 1; }\n");
  EXPECT_EQ(planned().edits.size(), 2U);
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

TEST_F(Plan, AHeaderThatBecomesStaticIsReadOnce) {
  const std::string declaration = "extern __constant__ int x;\n";
  const auto edited_header = [&] { return with_changes(text, planned().edits.at(1).changes); };
  save("host.cpp", "#include \"x.cuh\"\n#include \"inner.h\"\n");
  save("inner.h", "#pragma once\n#include \"x.cuh\"\n");
  wanted.declaration.line = 3;
  make_extern("// about the file\n\n" + declaration, "__constant__ int x;\n");
  EXPECT_EQ(edited_header().find("// about the file\n\n#pragma once\n"), 0U);
  for (const char* guard : {"#ifndef X\n#define X\n", "#if !defined(X)\n#define X 1\n"}) {
    make_extern(guard + declaration + "#endif\n", "__constant__ int x;\n");
    EXPECT_EQ(edited_header().find("#pragma"), std::string::npos);
  }
  make_extern("#ifdef SECOND\nint rest();\n#else\n" + declaration + "#endif\n", "__constant__ int x;\n");
  wanted.declaration.line = 4;
  expect_left_to_user("host.cpp includes the header twice");
  save("inner.h", "");
  EXPECT_EQ(edited_header().find("#pragma once\n"), 0U);
}

TEST_F(Plan, LeavesAVariableThatAnotherFileDeclaresToo) {
  const std::string declaration = "extern __constant__ int x;\n";
  make_extern(declaration, "__constant__ int x;\n");
  for (const std::string& third : {declaration, std::string("extern int x;\n#include \"x.cuh\"\n"),
                                   std::string("__constant__ int x;\n#include \"x.cuh\"\n")}) {
    save("third.cpp", third);
    expect_left_to_user("third.cpp:1 declares it too");
  }
  // Another sample's extern has its own definition, and namesakes are no concern.
  save("third.cpp", "#include \"x.cuh\"\nnamespace a { extern int x; }\nvoid f(int x) { int y, x; }\n");
  save("sample/other.cuh", declaration);
  save("sample/other.cu", "__constant__ int x;\n");
  EXPECT_EQ(planned().edits.size(), 2U);
  save("main.cu", "#include \"x.cuh\"\n#include \"sample/other.cuh\"\n");
  expect_left_to_user("other.cuh:1 declares it too");
}

TEST_F(Plan, ADefinitionThatAnotherFileLinksToDoesNotBecomeStatic) {
  wanted.linkage = static_for::device_link;
  EXPECT_EQ(planned().edits.size(), 1U);
  save("third.cu", "extern __constant__ int x;\n");
  expect_left_to_user("third.cu:1 declares it too");
}

TEST_F(Plan, TheOwnersOtherHeadersCountToo) {
  make_extern("extern __constant__ int x;\n#include <types.h>\n",
              "__constant__ int x;\n#include <types.h>\n");
  save("include/types.h", "struct row { int at; };\n");
  expect_left_to_user("both define 'row'");
  save("include/types.h", "#ifndef T\n#define T\nstruct row { int at; };\n#include <types.h>\n#endif\n");
  EXPECT_EQ(planned().edits.size(), 2U);
}

TEST_F(Plan, TheHeadersMacrosMustLeaveTheOwnerAsItWas) {
  const std::string declaration = "extern __constant__ int x;\n#define BLOCK 64\n";
  make_extern(declaration, "__constant__ int x;\n#ifndef BLOCK\n#define BLOCK 128\n#endif\n");
  expect_left_to_user("its macro 'BLOCK'");
  make_extern(declaration, "__constant__ int x;\n#define BLOCK 64\nint size = BLOCK;\n");
  EXPECT_EQ(planned().edits.size(), 2U);
}

TEST_F(Plan, TheOwnerMustHaveWhatTheHeaderNeeds) {
  const std::string include = "#include \"x.cuh\"\n";
  for (const char* first :
       {"struct mesh {};\n", "typedef int mesh;\n", "#define mesh int\n", "#include <mesh>\n"}) {
    make_extern("extern __constant__ int x;\nvoid draw(mesh*);\n", "__constant__ int x;\n");
    save("main.cu", first + include);
    expect_left_to_user("needs 'mesh' to be declared first");
  }
  save("main.cu", include + "void draw(mesh*) {}\n");
  EXPECT_EQ(planned().edits.size(), 2U);
  save("mesh.h", "#pragma once\nstruct mesh {};\n");
  save("main.cu", "#include \"mesh.h\"\n" + include);
  save(owner, "#include \"../mesh.h\"\n__constant__ int x;\n");
  EXPECT_EQ(planned().edits.size(), 2U);
}

TEST_F(Plan, AnExternIsSharedOnlyUnderRdc) {
  wanted.device_linked = true;
  const auto has_guard = [&](const std::string& declaration) {
    save(header, text = declaration);
    return with_changes(text, planned().edits.at(0).changes).find("__CUDACC_RDC__") != std::string::npos;
  };
  EXPECT_TRUE(has_guard("extern __constant__ int x;\n"));
  EXPECT_TRUE(has_guard("EXTERN __constant__ int x;\n"));
  EXPECT_FALSE(has_guard("__constant__ TEXEL x;\n"));
  wanted.declaration.line = 2;
  EXPECT_TRUE(has_guard("#define GLOBAL extern\nGLOBAL __constant__ int x;\n"));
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

TEST_F(Plan, FindsANameThatIsPassedOn) {
  save("upload.h", R"(#define QUOTE(name) CHECK(cudaMemcpyToSymbol(#name, &value, 4))
    #define PASS(name) cudaMemcpyToSymbol(name, &value, 4)
    inline void send(int size, const char* name) { check(cudaMemcpyToSymbol(name, &value, size)); }
    inline void put(const std::string& name) { cudaMemcpyToSymbol(name.c_str(), &value, 4); }
    template <class T> void log(T& symbol, const char* label) { cudaMemcpyToSymbol(symbol, &value, 4); })");
  save("main.cu", R"(void f() { QUOTE(a); PASS("b"); PASS(no); send(4, "c"); put("d"); log(no, "no"); })");
  EXPECT_EQ(find_refused_symbols({project / "main.cu", project / "upload.h"}).strings,
            (std::set<std::string>{"a", "b", "c", "d"}));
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
