#include <gtest/gtest.h>

#include "names/grouping.hpp"

namespace {

struct macro {
  const char* file;
  int line = 4;
  const char* type = "int";
  bool is_share = false;
  const char* name = "params";
  bool has_storage = true;
};

cuconst::names::origin origin_of(const macro& at, const std::string& signature = "",
                                 const char* written = "params") {
  // Only g++ says "with".
  const bool is_from_gcc = signature.find("with") != signature.npos;
  const std::string type =
      std::string("type_signature() [") + (is_from_gcc ? "with " : "") + "Type_ = " + at.type + "]";
  const cuconst_locate locate = [](const void*, void**) { return 0; };
  const char* unit = std::string_view(at.file).find(".cu") != std::string_view::npos ? at.file : "any.cu";
  return cuconst::names::origin_of(
      {nullptr, 8, 4, type.c_str(), written, at.file, unit, at.has_storage ? locate : nullptr, nullptr,
       at.line, at.is_share ? 0U : unsigned{CUCONST_DEFINED_BY_MACRO}},
      signature.empty() ? std::string("[variable_ = &") + at.name + "]" : signature);
}

std::string judged(const cuconst::names::origin& left, const cuconst::names::origin& right) {
  const cuconst::names::relation found = cuconst::names::relate(left, right);
  return std::string(found.is_one ? "one" : "two") + (found.in_doubt ? "?" : "");
}

std::string verdict(const macro& left, const macro& right) {
  EXPECT_EQ(judged(origin_of(left), origin_of(right)), judged(origin_of(right), origin_of(left)));
  return judged(origin_of(left), origin_of(right));
}

}  // namespace

TEST(Identity, EachCompilerGivesOneName) {
  for (const char* signature : {
           ("named_<Line_>::signature_() [with typename Line_::declared_* variable_ = (& a::v1::x); Line_ = "
            "a::cuconst_line_1]"),
           "_ZN7cuconst6detail6named_IN1a2v114cuconst_line_1EE8mangled_IXadL_ZNS3_L1xEEEE5text_Ev",
           "??$signature_@$1?x@v1@a@@3HA@?$named_@Ucuconst_line_1@v1@a@@@detail@cuconst@@SAPEBDXZ",
       }) {
    EXPECT_EQ(origin_of({"p.h"}, signature).name, "a::v1::x") << signature;
  }
}

TEST(Identity, InstancesOfATemplateAreJoinedHoweverTheirArgumentsAreSpelled) {
  const char* by_clang =
      "_ZN7cuconst6detail6named_I14cuconst_line_6E8mangled_IXadL_ZL4tapsIlLm4EL1M1EEEEE5text_Ev";
  const auto from_clang = origin_of({"p.h"}, by_clang, "taps<long,4>");
  const auto from_gcc =
      origin_of({"p.h"}, "[with variable_ = (& taps<long int, 4>); Line_ = x]", "taps<long, 4>");
  const auto another = origin_of({"p.h"}, "[with variable_ = (& taps<int, 8>); Line_ = x]", "taps<int, 8>");
  EXPECT_EQ(from_clang.name, "taps<long, 4, (M)1>");
  EXPECT_EQ(judged(from_clang, from_gcc), "one");
  EXPECT_EQ(judged(from_clang, another) + judged(from_gcc, another), "twotwo");
  cuconst::names::grouping groups;
  EXPECT_EQ(groups.add(from_clang).group + groups.add(from_gcc).group, 0U);
  EXPECT_EQ(groups.named("taps<long, 4>"), std::vector<std::size_t>{0});
}

TEST(Identity, MicrosoftsNamesAndTypesAreReadAsTheOthersAre) {
  EXPECT_EQ(
      origin_of({"p.h"},
                "??$signature_@$1?x@a@v@2@3PAUP@@A@?$named_@Ucuconst_line_0@a@v@2@@detail@cuconst@@SAPEBDXZ")
          .name,
      "a::v::a::x");
  const char* instance =
      "??$signature_@$1??$taps@J$03@sim@@3PAJA@?$named_@Ucuconst_line_2@sim@@@detail@cuconst@@SAPEBDXZ";
  EXPECT_EQ(origin_of({"p.h"}, instance, "taps<long, 4>").name, "sim::taps<long,4>");
  EXPECT_EQ(origin_of({"p.h"}, instance, "::taps<long, 4>").name, "taps<long,4>");
  const auto from_gcc =
      origin_of({"p.h"}, "[with variable_ = (& sim::taps<long int, 4>); Line_ = x]", "taps<long, 4>");
  EXPECT_EQ(judged(origin_of({"p.h"}, instance, "taps<long, 4>"), from_gcc), "one");

  const std::pair<std::string, const char*> types[] = {{"H", "int"},
                                                       {"$$BY1BA@2_K", "long long unsigned int [16][3]"},
                                                       {"$$BY03M", "float [4]"},
                                                       {"N", "double"},
                                                       {"_N", "bool"},
                                                       {"$$BY03UParams@a@@", "a::Params [4]"},
                                                       {"V?$array@H$02@std@@", "std::array<int, 3>"},
                                                       {"W4mode@@", "mode"}};
  for (const auto& [code, spelled] : types) {
    const std::string decorated = "??$type_signature@" + code + "@detail@cuconst@@YAPEBDXZ";
    cuconst_declaration declared{nullptr, 8, 4, decorated.c_str(), "x", "p.h", "a.cu", nullptr,
                                 nullptr, 4, 0};
    EXPECT_EQ(cuconst::names::origin_of(declared, "").type, origin_of({"p.h", 4, spelled}).type) << code;
  }
}

TEST(Identity, CapitalsInAPathCountExceptOnWindows) {
  EXPECT_EQ(verdict({"C:\\Src\\Params.h"}, {"c:/src/params.h"}), CUCONST_DETAIL_IS_WINDOWS ? "one" : "two?");
  EXPECT_EQ(verdict({"C:\\src\\p.h", 4}, {"c:/src/p.h", 9}), CUCONST_DETAIL_IS_WINDOWS ? "one" : "one?");
}

TEST(Identity, OneHeaderIsOneVariableByAnyPath) {
  EXPECT_EQ(verdict({"/src/lib/params.h"}, {"lib/params.h"}), "one");
  EXPECT_EQ(verdict({"audio/../lib/./params.h"}, {"../lib/params.h"}), "one");
  EXPECT_EQ(verdict({"C:\\src\\lib\\params.h"}, {"lib/params.h"}), "one");
  EXPECT_EQ(verdict({"/src/params.h", 4}, {"/src/params.h", 9}), "one");
  EXPECT_EQ(verdict({"p.h", 4, "long unsigned int [2]"}, {"p.h", 4, "unsigned long[2]"}), "one");
  EXPECT_EQ(verdict({"p.h", 4, "__half"}, {"p.h", 4, "short", false, "params", false}), "one");
  EXPECT_EQ(verdict({"/src/p.h", 4, "int", false, "sim::p"}, {"/usr/include/p.h", 4, "int", false, "sim::p"}),
            "one");
}

TEST(Identity, UnrelatedHeadersAreTwoVariables) {
  EXPECT_EQ(verdict({"audio/params.h", 4, "Audio"}, {"video/params.h", 4, "Video"}), "two");
  EXPECT_EQ(verdict({"audio/params.h", 4, "audio::Params"}, {"video/params.h", 4, "video::Params"}), "two");
  EXPECT_EQ(verdict({"ours.h", 4}, {"theirs.h", 9}), "two");
  EXPECT_EQ(verdict({"a.cu", 4, "float", true}, {"b.cu", 4, "int", true}), "two");
}

TEST(Identity, WhatCannotBeKnownIsInDoubt) {
  EXPECT_EQ(verdict({"audio/params.h"}, {"video/params.h"}), "one?");
  EXPECT_EQ(verdict({"params.h", 4, "Audio"}, {"params.h", 4, "Video"}), "one?");
  EXPECT_EQ(verdict({"params.h", 4}, {"params.h", 9}), "one?");
  EXPECT_EQ(verdict({"a.cu", 4}, {"b.cu", 9}), "two?");
  EXPECT_EQ(verdict({"a.h", 4, "int", true}, {"b.h", 9, "int", true}), "two?");
  EXPECT_EQ(verdict({"params.h"}, {"link_to_params.h"}), "two?");
  EXPECT_EQ(verdict({"old/params.h", 4, "float"}, {"new/params.h", 4, "int"}), "two?");
}
