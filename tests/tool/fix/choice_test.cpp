// Which declarations get the macro. Each test starts from a header constant that one file writes and another
// reads.
#include "tool/fix/choice.hpp"

#include <gtest/gtest.h>

#include "tool/fix/share_option.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

class Choice : public testing::Test {
 protected:
  Choice() {
    copy declared;
    declared.declaration = {"/src/params.cuh", 3};
    declared.size = 4;
    copies.assign(2, declared);
    copies[0].writers = {party{}};
    copies[1].readers = {party{"kernel", "reader.cu", "app", {}}};
  }

  // The files that would be edited, and then the advice for what is left.
  std::string outcome(const std::set<std::string>& named = {}) const {
    program_facts facts;
    facts.variables = {{"x", copies}};
    append(facts.variables, others);
    const choice made = choose(facts, judge(facts, ignored).findings, named, refused, ignored);
    std::string text;
    for (const request& each : made.requests)
      text += (each.is_sibling ? each.variable : each.declaration.file) + ";";
    for (const finding& each : made.left) text += " " + each.fix;
    return text;
  }

  void expect_only_advice(const std::string& advice, const std::set<std::string>& named = {}) const {
    const std::string text = outcome(named);
    EXPECT_EQ(text.find(".cuh;"), std::string::npos) << text;
    EXPECT_NE(text.find(advice), std::string::npos) << text;
  }

  // `fix` declines, and `check` says so too.
  void expect_no_cure(const std::string& advice) const {
    expect_only_advice(advice);
    expect_only_advice(advice, {"x"});
    program_facts facts;
    facts.variables = {{"x", copies}};
    for (const finding& each : judge(facts, name_patterns()).findings)
      EXPECT_FALSE(each.one_line_cures || each.fix_cures) << each.fix;
  }

  static party lent_address() {
    party who;
    who.certain = false;
    who.route = host_route::device_address;
    return who;
  }

  std::vector<copy> copies;
  std::vector<variable> others;
  refused_symbols refused;
  name_patterns ignored;
};

TEST_F(Choice, SharesTheHeaderAndNotItsNamesake) {
  copies.push_back(copies[0]);
  copies[2].declaration = {"/src/blur.cu", 9};
  copies[2].readers = copies[1].readers;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, ALineThatAlsoDeclaresAnIgnoredVariableStays) {
  others = {{"b::x", copies}};
  ignored = name_patterns({"b::x"});
  expect_only_advice("ignore both or neither");
  expect_only_advice("ignore both or neither", {"x"});
  for (copy& each : others[0].copies) each.declaration.line = 9;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  ignored = name_patterns({"*x"});
  EXPECT_EQ(outcome(), "");
}

TEST_F(Choice, CopiesThatMayBeUnrelatedMustBeNamed) {
  copies[1].declaration.file = "/installed/params.cuh";
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/installed/params.cuh;/src/params.cuh;");
}

TEST_F(Choice, TwoDeclarationsMustBecomeOneByHand) {
  copies[1].declaration = {"/src/reader.cu", 1};
  expect_only_advice("declare it once");
  expect_only_advice("declare it once", {"x"});
}

TEST_F(Choice, CopiesThatAreEachWrittenMustBeNamed) {
  copies[1].writers = {party{}};
  EXPECT_EQ(outcome(), "");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, WhatOneFilesKernelsWriteIsSharedForTheHostToRead) {
  copies[0].constant = copies[1].constant = false;
  copies[0].writers = copies[1].readers;
  copies[1].readers = {party{}};
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  copies.push_back(copies[0]);
  expect_only_advice("cuconst::reduce");
}

TEST_F(Choice, ScratchSpaceThatMayBePerFileMustBeNamed) {
  copies[0].constant = copies[1].constant = false;
  copies[1].writers = copies[1].readers;
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, SeveralUploadsAreNotMergedUnasked) {
  copies.push_back(copies[0]);
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
  copies[2].declaration = {};
  expect_only_advice("--share x");
}

TEST_F(Choice, AnotherProgramsOwnValuesAreNotMerged) {
  others = {{"x", {copies[0], copies[0]}}};
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;/src/params.cuh;");
}

TEST_F(Choice, NorAreThoseOfAProgramWithoutDebugInformation) {
  others = {{"x", {copies[0], copies[0]}}};
  for (copy& each : others[0].copies) each.declaration = {};
  expect_only_advice("--share x");
}

TEST_F(Choice, NorAreThoseThatTheLineDeclaresInAnotherNamespace) {
  others = {{"audio::x", {copies[0], copies[0]}}};
  expect_only_advice("--share x");
  others[0].name = "x<double>";
  EXPECT_EQ(outcome(), "/src/params.cuh;");
}

TEST_F(Choice, ADefaultIsKeptIfTheWritersCopyIsUsedThroughItsAddress) {
  copies[0].initial = copies[1].initial = 1;
  copies[0].writers.push_back(lent_address());
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
  copies[0].writers.pop_back();
  copies[0].is_pointed_to = true;
  expect_only_advice("--share x");
}

TEST_F(Choice, AKernelMayFillWhatTheHostClearsAndHandsOn) {
  copies[0].writers.push_back(lent_address());
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  copies[0].constant = copies[1].constant = false;
  expect_no_cure("if a kernel writes through its address");
}

TEST_F(Choice, AnAddressThatIsKeptForUploadsIsNoHindrance) {
  for (copy& each : copies) {
    each.constant = false;
    each.initial = 1;
  }
  copies[0].writers[0].route = host_route::device_address;
  copies[0].writers.push_back(lent_address());
  expect_no_cure("if a kernel writes through its address");
  copies[0].writers[1].keeps_address = true;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
}

TEST_F(Choice, ALookUpByNameIsCuredOnlyForAConstant) {
  copies[0].writers.clear();
  refused.looked_up = {"x"};
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  copies[0].constant = copies[1].constant = false;
  EXPECT_EQ(outcome(), "");
}

TEST_F(Choice, ASiblingThatAnotherFilesKernelsWriteStays) {
  variable counter{"y", copies};
  for (copy& each : counter.copies) each.constant = false;
  counter.copies[1].writers = counter.copies[1].readers;
  counter.copies[0].writers.push_back(lent_address());
  others = {counter};
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  others[0].copies[0].writers.pop_back();
  others[0].copies[0].readers = copies[1].readers;
  others[0].copies[0].code = others[0].copies[1].code = module_code::machine_code;
  others[0].copies[1].writers[0].certain = others[0].copies[1].readers[0].certain = false;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
}

TEST_F(Choice, ADefaultIsKeptIfTheWriterHasAUseForItsOwnValue) {
  copies[0].initial = copies[1].initial = 1;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  copies[0].readers = copies[1].readers;
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, SharesWhatOneFileWritesInTheSameHeader) {
  variable sibling{"y", copies};
  sibling.copies[1].readers.clear();
  others = {sibling, {"of_two_files", {copies[0], copies[0]}}, {"elsewhere", sibling.copies}};
  for (copy& each : others[2].copies) each.declaration.file = "/src/other.cuh";
  EXPECT_EQ(outcome(), "/src/params.cuh;y;");
  copies[1].readers.clear();
  EXPECT_EQ(outcome(), "");
}

TEST_F(Choice, ANamesakeThatTheLibraryWouldConfuseIsNoCure) {
  copies.push_back(copies[0]);
  copies[2].declaration = {"/src/video.cuh", 9};
  copies[2].by_macro.group = 1;
  copies[2].by_macro.is_written = true;
  expect_no_cure("different names");
}

TEST_F(Choice, AnExternIsCuredOnlyIfOneHeaderDeclaresIt) {
  copies[0].source = "owner.cu";
  copies[0].declaration = {"/src/owner.cu", 1};
  copies[1].was_extern = true;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  copies[1].source = "params.cuh";
  expect_no_cure("-rdc");
}

TEST_F(Choice, ACopyWithoutDebugInformationIsSharedToo) {
  copies[0].declaration = {};
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, NeverOverflowsTheBankOfADeviceLink) {
  for (copy& each : copies) each.size = 40000;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  for (copy& each : copies) each.storage = storage_kind::device_link;
  expect_no_cure("extern");
}

std::string named_by(const std::string& typed) {
  std::vector<variable> variables;
  for (const char* name :
       {"chrono::fsi::paramsD", "gain", "audio::gain", "a::step", "b::step", "sim::taps<float, 4>"})
    variables.push_back({name, {}});
  try {
    const std::set<std::string> found = variables_named({typed}, variables);
    return listed({found.begin(), found.end()});
  } catch (const std::runtime_error& cause) {
    return cause.what();
  }
}

TEST(ShareOption, ANameMayLeaveOutItsNamespaces) {
  EXPECT_EQ(named_by("paramsD"), "chrono::fsi::paramsD");
  EXPECT_EQ(named_by("fsi::paramsD,gain"), "chrono::fsi::paramsD and gain");
  EXPECT_EQ(named_by("taps<float,4>"), "sim::taps<float, 4>");
  EXPECT_EQ(named_by("taps"), "sim::taps<float, 4>");
  EXPECT_EQ(named_by("*::step"), "a::step and b::step");
}

TEST(ShareOption, ADoubtfulNameGetsTheCandidates) {
  EXPECT_NE(named_by("step").find("may be a::step and b::step"), std::string::npos);
  EXPECT_NE(named_by("::paramsD").find("did you mean 'chrono::fsi::paramsD'"), std::string::npos);
}

}  // namespace
}  // namespace cuconst::tool::fix
