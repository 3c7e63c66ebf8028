// Which declarations get the macro. Each test starts from a header constant that one file writes and another
// reads.
#include "tool/fix/choice.hpp"

#include <gtest/gtest.h>

#include "tool/rules/rules.hpp"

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
  std::string outcome(const std::vector<std::string>& named = {}) const {
    program_facts facts;
    facts.variables = {{"x", copies}};
    facts.written_by_hand = written_by_hand;
    const choice made = choose(facts, judge(facts, name_patterns()).findings, name_patterns(named));
    std::string text;
    for (const request& each : made.requests) text += each.declaration.file + ";";
    for (const finding& each : made.left) text += " " + each.fix;
    return text;
  }

  void expect_only_advice(const std::string& advice, const std::vector<std::string>& named = {}) const {
    const std::string text = outcome(named);
    EXPECT_EQ(text.find(".cuh;"), std::string::npos) << text;
    EXPECT_NE(text.find(advice), std::string::npos) << text;
  }

  std::vector<copy> copies;
  std::vector<std::string> written_by_hand;
};

TEST_F(Choice, SharesTheHeaderAndNotItsNamesake) {
  copies.push_back(copies[0]);
  copies[2].declaration = {"/src/blur.cu", 9};
  copies[2].readers = copies[1].readers;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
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
  expect_only_advice("CUCONST_SHARE(x)");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, AnotherProgramsOwnValuesAreNotMerged) {
  written_by_hand = {"x"};
  expect_only_advice("--share x");
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
  copies.push_back(copies[0]);
  EXPECT_EQ(outcome(), "/src/params.cuh;");
}

TEST_F(Choice, ACopyWithoutDebugInformationIsSharedToo) {
  copies[0].declaration = {};
  EXPECT_EQ(outcome({"x"}), "/src/params.cuh;");
}

TEST_F(Choice, NeverOverflowsTheBankOfADeviceLink) {
  for (copy& each : copies) each.size = 40000;
  EXPECT_EQ(outcome(), "/src/params.cuh;");
  for (copy& each : copies) each.storage = storage_kind::device_link;
  expect_only_advice("extern");
}

}  // namespace
}  // namespace cuconst::tool::fix
