// The line between an error, a warning and silence. Each test starts from the plainest split, a header
// constant that one file writes and both read, and changes one fact at a time.
#include <gtest/gtest.h>

#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

class SplitRule : public testing::Test {
 protected:
  SplitRule() {
    written.size = victim.size = 4;
    written.declaration = victim.declaration = {"/src/x.cuh", 3};
    written.writers = {host};
    written.readers = victim.readers = {kernel};
  }

  report judged() const {
    program_facts facts;
    facts.variables = {{"x", {written, victim}}};
    return judge(facts, {});
  }

  bool has_note(const std::string& text) const {
    const std::vector<std::string> notes = judged().notes;
    return notes.size() == 1 && notes[0].find(text) != std::string::npos;
  }

  std::string verdict() const {
    std::string text;
    for (const finding& each : judged().findings)
      text += std::string(each.rule) + " " + std::string(name_of(each.severity));
    return text;
  }

  std::string causes() const {
    std::string text;
    for (const auto& [cause, count] : judged().partly_judged) text += cause->key;
    return text;
  }

  void use_device_memory() {
    written.constant = victim.constant = false;
    written.writers = {kernel};
    written.readers = {};
    victim.readers = {host};
  }

  const party host{"", "a.cu", "app", {}};
  const party kernel{"k", "b.cu", "app", {}};
  const party escape{"", "a.cu", "app", {}, false};
  copy written;
  copy victim;
};

TEST_F(SplitRule, AFileThatWasNotRebuiltAfterTheCureIsStillAnError) {
  written.declaration.line = 4;
  EXPECT_EQ(verdict(), "split warning");
  written.by_macro.group = 1;
  EXPECT_EQ(verdict(), "split error");
}

TEST_F(SplitRule, AnErrorNeedsOneDeclarationOrAnUnreadSibling) {
  EXPECT_EQ(verdict(), "split error");
  victim.declaration.file = "/installed/x.cuh";
  EXPECT_EQ(verdict(), "split warning");
  written.declaration = victim.declaration = {};
  EXPECT_EQ(verdict(), "split warning");
  written.readers = {};
  EXPECT_EQ(verdict(), "split error");
  written.code = module_code::machine_code;
  EXPECT_EQ(verdict(), "split warning");
  victim.was_extern = true;
  EXPECT_EQ(verdict(), "split error");
}

TEST_F(SplitRule, ACopyThatMayBeWrittenOrIsUnreadIsNoVictim) {
  victim.writers = {escape};
  EXPECT_EQ(verdict(), "");
  victim.writers = {};
  victim.unseen = unseen_users::anyone;
  EXPECT_EQ(verdict(), "");
  victim.unseen = unseen_users::none;
  victim.idle_writer = true;
  EXPECT_EQ(verdict(), "split warning");
  victim.readers = {};
  EXPECT_EQ(verdict(), "");
}

TEST_F(SplitRule, AnInitialisedTableNeedsStrongerProof) {
  written.writers = {escape};
  EXPECT_EQ(verdict(), "split error");
  written.initial = victim.initial = 1;
  EXPECT_EQ(verdict(), "split warning");
  written.writers = {};
  EXPECT_EQ(verdict(), "");
  written.writers = {host};
  EXPECT_EQ(verdict(), "split error");
  victim.declaration = {"/src/b.cu", 9};
  EXPECT_EQ(verdict(), "");
  written.declaration = victim.declaration = {};
  written.initial = 0;
  EXPECT_EQ(verdict(), "");
}

TEST_F(SplitRule, AConstantTableWhoseAddressIsOnlyLentGetsANote) {
  written.writers = {escape};
  written.writers[0].route = host_route::device_address;
  EXPECT_EQ(verdict(), "split error");
  written.initial = victim.initial = 1;
  EXPECT_EQ(verdict(), "");
  EXPECT_TRUE(has_note("only 'cuconst run' can tell"));
  written.constant = victim.constant = false;
  EXPECT_EQ(verdict(), "split warning");
}

TEST_F(SplitRule, CopiesOfTwoSizesAreNoSiblings) {
  victim.size = 8;
  EXPECT_EQ(verdict(), "mismatch error");
  written.declaration = victim.declaration = {};
  EXPECT_EQ(verdict(), "unwritten warning");
}

TEST_F(SplitRule, TheHostCanBeTheVictim) {
  use_device_memory();
  EXPECT_EQ(verdict(), "split error");
  written.readers = {host};
  EXPECT_EQ(verdict(), "");
  EXPECT_TRUE(has_note("no verdict on 'x': the host reads back several copies"));
  written.readers[0].at = victim.readers[0].at = {"/src/x.cuh", 7};
  EXPECT_EQ(verdict(), "");
  EXPECT_TRUE(judged().notes.empty());
  victim.readers[0].at.line = 8;
  EXPECT_EQ(verdict(), "split warning");
  victim.has_kernels = false;
  EXPECT_EQ(verdict(), "split error");
}

TEST_F(SplitRule, WithoutLinesTheReadersFunctionsTell) {
  use_device_memory();
  written.readers = {host};
  party& one = written.readers[0];
  party& other = victim.readers[0];
  one.function = "left";
  other.function = "right";
  EXPECT_TRUE(has_note("no verdict"));  // either may have the header's function inlined
  one.function_size = other.function_size = 40;
  EXPECT_EQ(verdict(), "split warning");
  other.function = "left";
  EXPECT_TRUE(verdict().empty() && judged().notes.empty());
  one.function = other.function = "";
  EXPECT_TRUE(has_note("no verdict"));
  other.function_size = 48;
  EXPECT_EQ(verdict(), "split warning");
}

TEST_F(SplitRule, AKernelThatNothingLaunchesIsNoReason) {
  const party idle{"k", "b.cu", "app", {}, false, true};
  victim.readers = {idle};
  victim.idle_writer = true;
  EXPECT_EQ(verdict(), "");
  use_device_memory();
  victim.idle_writer = false;
  written.writers = {idle};
  EXPECT_EQ(verdict(), "");
}

TEST_F(SplitRule, AnUnrelatedCopyMayBeReadThroughItsAddress) {
  victim.declaration = {"/src/b.cu", 9};
  written.readers = {};
  EXPECT_EQ(verdict(), "split error");
  written.writers = {escape};
  EXPECT_EQ(verdict(), "split warning");
}

TEST_F(SplitRule, TheHostResetsOneCounterAndKernelsUpdateAnother) {
  written.constant = victim.constant = false;
  written.readers = {host};
  victim.writers = {kernel};
  EXPECT_EQ(verdict(), "split warning");
  victim.readers = {};
  EXPECT_EQ(verdict(), "split warning");
  victim.readers = {kernel, host};
  EXPECT_EQ(verdict(), "");
  victim.readers = written.readers = {kernel};
  EXPECT_EQ(verdict(), "");
  written.readers = {};
  EXPECT_EQ(verdict(), "split warning");
  written.writers = {host, escape};
  EXPECT_EQ(verdict(), "");
  written.writers = {host};
  written.repair = victim.repair = repair_state::shared;
  EXPECT_EQ(verdict(), "");
  written.repair = victim.repair = repair_state::none;
  victim.declaration = {"/src/b.cu", 9};
  EXPECT_EQ(verdict(), "");
}

TEST_F(SplitRule, WhatMachineCodeCanHideGetsANote) {
  written.code = victim.code = module_code::machine_code;
  written.writers = {escape};
  victim.readers = {};
  EXPECT_TRUE(has_note("without PTX"));

  const party may_use{"k", "b.cu", "app", {}, false};
  written.constant = victim.constant = false;
  EXPECT_FALSE(has_note("without PTX"));
  victim.readers = victim.writers = {may_use};
  written.readers = {};
  EXPECT_EQ(verdict(), "");
  EXPECT_TRUE(has_note("without PTX"));
  written.readers = written.writers = {may_use};
  EXPECT_TRUE(has_note("without PTX"));
  written.writers = victim.writers = {host, may_use};
  EXPECT_FALSE(has_note("without PTX"));
}

TEST_F(SplitRule, WithoutPtxAnExternCopyAndAnEmptyConstantAreCounted) {
  written.writers = written.readers = victim.readers = {};
  written.has_kernels = false;
  EXPECT_EQ(causes(), "");
  victim.code = module_code::machine_code;
  EXPECT_EQ(causes(), "no_ptx");

  written.constant = victim.constant = false;
  victim.readers = victim.writers = {{"k", "b.cu", "app", {}, false}};
  written.initial = 1;
  EXPECT_EQ(causes(), "");
  victim.was_extern = true;
  EXPECT_EQ(causes(), "no_ptx");
}

TEST_F(SplitRule, ACallThroughAPointerProvesNothing) {
  victim.readers[0].through_pointer = true;
  EXPECT_EQ(verdict(), "split warning");
  EXPECT_FALSE(judged().findings.at(0).readers.at(0).certain);
  victim.readers.push_back(kernel);
  EXPECT_EQ(verdict(), "split error");
  use_device_memory();
  written.writers[0].through_pointer = true;
  EXPECT_EQ(verdict(), "split warning");
}

TEST_F(SplitRule, ACopyThatOnlyItsAddressExcusesIsCounted) {
  victim.writers = {escape};
  victim.upload = upload_doubt::lost_address;
  EXPECT_EQ(causes(), "lost_address");
  victim.readers = {};
  EXPECT_EQ(causes(), "");
  victim.writers[0].route = host_route::device_address;
  EXPECT_EQ(causes(), "lost_address");
  victim.declaration = {"/src/b.cu", 9};
  EXPECT_EQ(causes(), "");
}

TEST_F(SplitRule, KernelsOfTwoFilesAddToACounter) {
  party adds = kernel;
  adds.reads_by = read_form::unused_atomic;
  written.constant = victim.constant = false;
  written.writers = {host, adds};
  written.readers = {host, adds};
  victim.writers = victim.readers = {adds};
  EXPECT_EQ(verdict(), "split warning");
  EXPECT_EQ(judged().findings.at(0).fix.find("relink"), std::string::npos);

  victim.readers = {adds, host};
  EXPECT_EQ(verdict() + causes(), "");
  victim.readers[0].reads_by = read_form::atomic;
  victim.readers.pop_back();
  EXPECT_EQ(verdict() + causes(), "kernel_updates");
  victim.readers = {adds};
  victim.declaration = {"/src/b.cu", 9};
  EXPECT_EQ(verdict() + causes(), "");
  written.declaration = victim.declaration = {};
  EXPECT_EQ(verdict() + causes(), "kernel_updates");
}

TEST_F(SplitRule, EachFileMayFillAndUseItsOwnScratchSpace) {
  const party fills{"fill", "b.cu", "app", {}};
  written.constant = victim.constant = false;
  written.writers = victim.writers = {fills, kernel};
  EXPECT_EQ(verdict() + causes(), "");
  victim.writers = {kernel};
  EXPECT_EQ(verdict() + causes(), "kernel_updates");
  written.writers = {fills};
  written.readers = {};
  EXPECT_EQ(verdict(), "split warning");
}

TEST_F(SplitRule, TheRepairCuresOnlyWhatPassesThroughTheHost) {
  written.repair = repair_state::shared;
  EXPECT_EQ(verdict(), "split error");
  victim.repair = repair_state::shared;
  EXPECT_EQ(verdict(), "");
  use_device_memory();
  EXPECT_EQ(verdict(), "");
  victim.readers = {kernel};
  EXPECT_EQ(verdict(), "split error");
}

}  // namespace
}  // namespace cuconst::tool
