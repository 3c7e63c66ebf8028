// From a file's text to the edited text, with no binary and no disk.
#include "tool/fix/insertions.hpp"

#include <gtest/gtest.h>

#include <random>

#include "tool/source/source_file.hpp"

namespace cuconst::tool::fix {
namespace {

const std::string include_line = "#include <cuconst/declare.hpp>\n";
const std::string guard = "#if defined(__CUDACC__) || defined(__HIPCC__)\n";

// The edited text, or why it cannot be edited.
std::string edited(const std::string& text, const std::string& variable, int line,
                   const inclusion& included = {}) {
  const indexed_file file(text);
  try {
    return with_changes(text, insertions_for(file, find_declarations(file, variable, line).lines, included));
  } catch (const cannot_edit& cause) {
    return cause.what();
  }
}

TEST(Insertions, TheIncludeGoesInsideTheGuardAndOutsideTheNamespace) {
  EXPECT_EQ(
      edited("#ifndef A\n#define A\nnamespace sim {\n\t__constant__ int x; // why\n}\n#endif\n", "sim::x", 4),
      "#ifndef A\n#define A\n" + include_line +
          "namespace sim {\n\t__constant__ int x; // why\n\tCUCONST_SHARE(x);\n}\n#endif\n");
}

TEST(Insertions, AnIncludeThatIsThereIsNotRepeated) {
  const std::string text = "#include <cuconst/cuconst.hpp>\n__constant__ int x;\n";
  EXPECT_EQ(edited(text, "x", 2), text + "CUCONST_SHARE(x);\n");
  const std::string dead = "#if 0\n" + include_line + "#endif\n__constant__ int x;\n";
  EXPECT_EQ(edited(dead, "x", 4), include_line + dead + "CUCONST_SHARE(x);\n");
}

TEST(Insertions, TheMacroFollowsTheWholeDeclaration) {
  const std::string text = "__constant__ int x[2] = {1, // ;\n  2}, y; /* a comment\nthat goes on */\n";
  EXPECT_EQ(edited(text + "int z;\n", "x", 1), include_line + text + "CUCONST_SHARE(x);\nint z;\n");
}

TEST(Insertions, TheMacroStaysInANamespaceThatEndsOnItsLine) {
  EXPECT_EQ(edited("namespace a { __constant__ int x; }\n", "a::x", 1),
            include_line + "namespace a { __constant__ int x; CUCONST_SHARE(x); }\n");
}

TEST(Insertions, ACommentThatEndsInABackslashDoesNotSwallowTheMacro) {
  EXPECT_EQ(edited("__constant__ int x; // C:\\", "x", 1),
            include_line + "__constant__ int x; CUCONST_SHARE(x); // C:\\");
}

TEST(Insertions, TheOtherBranchOfAnIfGetsTheMacroIfItSurelySuits) {
  const std::string built = "int y;\n#if A\n__constant__ int x;\n";
  const std::string macro = "CUCONST_SHARE(x);\n";
  const std::string alike = "#else\n__constant__ double x;\n";
  const std::string with_const = "#else\n__constant__ const int x = 1;\n";
  EXPECT_EQ(edited(built + alike, "x", 3), include_line + built + macro + alike + macro);
  EXPECT_EQ(edited(built + with_const, "x", 3), include_line + built + macro + with_const);
}

TEST(Insertions, ACFileNeverSeesTheNewLines) {
  inclusion included;
  included.by_c = true;
  EXPECT_EQ(
      edited("static __constant__ int x;\n", "x", 1, included),
      guard + include_line + "#endif\nstatic __constant__ int x;\n" + guard + "CUCONST_SHARE(x);\n#endif\n");
}

TEST(Insertions, NorDoesABuildWithoutCudaThatTheHeaderProvidesFor) {
  inclusion included;
  included.by_cpp = true;
  const std::string text = "#ifndef __CUDACC__\n#define __constant__\n#endif\nstatic __constant__ int x;\n";
  EXPECT_NE(edited(text, "x", 4, included).find(guard + "CUCONST_SHARE(x);"), std::string::npos);
}

TEST(Insertions, ABranchThatOnlyGpuCompilersSeeNeedsNoGuard) {
  const std::string rest = "__constant__ int x;\n#endif\n";
  for (const std::string& opening : {guard, std::string("#ifdef __HIPCC__\n")})
    EXPECT_EQ(edited(opening + rest, "x", 2),
              opening + include_line + "__constant__ int x;\nCUCONST_SHARE(x);\n#endif\n");
  for (const char* opening : {"#if defined(__CUDACC__) || EMULATED\n", "#if EMULATED || __HIPCC__\n"})
    EXPECT_NE(edited(opening + rest, "x", 2).find(guard + "CUCONST_SHARE(x);"), std::string::npos) << opening;
}

TEST(Insertions, AnIncludeThatHipDoesNotSeeIsNotEnough) {
  const std::string rest = include_line + "#endif\n__constant__ int x;\n";
  inclusion included;
  included.by_c = true;
  EXPECT_EQ(edited("#ifdef __CUDACC__\n" + rest, "x", 4, included).find(guard + include_line), 0U);
  EXPECT_EQ(edited(guard + rest, "x", 4, included), guard + rest + guard + "CUCONST_SHARE(x);\n#endif\n");
}

TEST(Insertions, AContinuedLineMayHaveEitherNumber) {
  const std::string text = "__constant__ \\\nint x;\n";
  for (const int line : {1, 2})
    EXPECT_EQ(edited(text, "x", line), include_line + text + "CUCONST_SHARE(x);\n");
}

TEST(Insertions, OperatorsAndBracketsDoNotHideTheName) {
  for (const char* text : {"__constant__ row<int, 1 << 4> x;\n", "__constant__ int (*__restrict__ x)[4];\n"})
    EXPECT_EQ(edited(text, "x", 1), include_line + text + "CUCONST_SHARE(x);\n");
}

TEST(Insertions, AWordInCapitalsInsideBracesOpensNoNamespace) {
  EXPECT_EQ(edited("enum { SIZE = 4 };\n__constant__ int x;\n", "sim::x", 2),
            "its namespace is not the one that this file gives it");
}

TEST(Insertions, ALineThatOnlyMentionsTheNameIsNoDeclaration) {
  for (const char* text :
       {"int y = x;\n", "// __constant__ int x;\n", "struct s { int x; };\n", "typedef int x;\n"})
    EXPECT_NE(edited(text, "x", 1).find("seems to have changed since the build"), std::string::npos) << text;
  EXPECT_NE(edited("DECLARE(x);\n", "x", 1).find("a macro makes its declaration"), std::string::npos);
}

// The text need not be the one that was built, and so need not be C++.
TEST(Insertions, AnyTextIsRefusedOrEditedOnce) {
  const std::vector<std::string> pieces{"__constant__ int x;",
                                        "__constant__ int x;",
                                        "x",
                                        ";",
                                        "{",
                                        "}",
                                        "(",
                                        ")",
                                        "[",
                                        "<",
                                        "=",
                                        ",",
                                        "\n",
                                        "\n",
                                        "\r",
                                        "\\",
                                        "//",
                                        "/* ;\n */",
                                        "*/",
                                        "\"",
                                        "R\"(",
                                        "\n#if A\n",
                                        "\n#else\n",
                                        "\n#endif\n",
                                        "\n#include ",
                                        "\n#define ",
                                        " namespace ",
                                        " extern ",
                                        " struct ",
                                        "::",
                                        "\xFF"};
  std::mt19937 random(1);
  int edits = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (auto count = random() % 10; count > 0; --count) text += pieces[random() % pieces.size()];
    const int line = 1 + static_cast<int>(random() % 2);
    const std::string result = edited(text, "x", line);
    if (result.find("CUCONST_SHARE(") == std::string::npos ||
        result.find("#include <cuconst") == std::string::npos)
      continue;
    ++edits;
    EXPECT_TRUE(line_of_sharing(indexed_file(result), "x", line + 1)) << text;
  }
  EXPECT_GT(edits, 1000);
}

}  // namespace
}  // namespace cuconst::tool::fix
