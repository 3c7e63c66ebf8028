// Each test starts from a shared variable that one file writes through the library and another file's kernel
// reads.
#include <gtest/gtest.h>

#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

class SharedRules : public testing::Test {
 protected:
  SharedRules() {
    near.by_macro = far.by_macro = {1, {"/src/x.cuh", 3}, "", true};
    near.writers = {host(host_route::library)};
    far.readers = {kernel};
  }

  static party host(host_route route, bool certain = true) {
    return {"", "a.cu", "app", {}, certain, false, route};
  }

  static party unwrapped(host_route route = host_route::symbol, bool certain = true) {
    party who = host(route, certain);
    who.unwrapped_file = "libhelper.so";
    return who;
  }

  // The findings, and then the causes of the gaps.
  std::string verdict() const {
    program_facts facts;
    facts.variables = {{"x", {near, far}}};
    if (host_file) facts.variables[0].copies.push_back(*host_file);
    const report judged = judge(facts, {});
    std::string text;
    for (const finding& each : judged.findings)
      text += std::string(each.rule) + " " + std::string(name_of(each.severity));
    for (const auto& [cause, count] : judged.partly_judged) text += cause->key;
    return text;
  }

  const party kernel{"k", "b.cu", "app", {}};
  copy near;
  copy far;
  std::optional<copy> host_file;
};

TEST_F(SharedRules, EveryWriteOfAWrappedFileReachesEveryCopy) {
  for (const host_route route : {host_route::symbol, host_route::device_address, host_route::library}) {
    near.writers = {host(route)};
    EXPECT_EQ(verdict(), "");
  }
}

TEST_F(SharedRules, ABypassNeedsAReaderThatItMisses) {
  near.writers.push_back(unwrapped(host_route::device_address));
  EXPECT_EQ(verdict(), "bypass error");
  far.writers = {unwrapped()};
  EXPECT_EQ(verdict(), "");
  far.writers = far.readers = {};
  EXPECT_EQ(verdict(), "");
  far.code = module_code::machine_code;
  EXPECT_EQ(verdict(), "no_ptx");
}

TEST_F(SharedRules, AnAddressThatIsHandedOnIsNoProof) {
  near.writers = {unwrapped(host_route::device_address, false)};
  EXPECT_EQ(verdict(), "lent_address");
  near.writers = {host(host_route::device_address, false)};
  EXPECT_EQ(verdict(), "");
  near.by_macro.is_lent = true;
  EXPECT_EQ(verdict(), "lent_address");
}

TEST_F(SharedRules, AFileWithoutTheMacroWritesItsOwnCopy) {
  far.writers = near.writers;
  near.by_macro = {};
  EXPECT_EQ(verdict(), "bypass warning");
  near.readers = {kernel};
  EXPECT_EQ(verdict(), "");  // it may be another variable
  near.declaration = far.declaration = {"/src/x.cuh", 2};
  EXPECT_EQ(verdict(), "bypass warning");
  near.readers = {};
  EXPECT_EQ(verdict(), "bypass error");
  far.writers = {};
  far.by_macro.is_written = false;
  EXPECT_EQ(verdict(), "split error");
}

TEST_F(SharedRules, AKernelsWriteStaysInItsFile) {
  near.constant = far.constant = false;
  near.writers.push_back(kernel);
  EXPECT_EQ(verdict(), "kernel-write warning");
  near.by_macro.is_read = far.by_macro.is_read = answer::yes;
  EXPECT_EQ(verdict(), "kernel_updates");
  near.by_macro.is_passed_on = true;
  EXPECT_EQ(verdict(), "");
  near.by_macro.is_written = far.by_macro.is_written = near.by_macro.is_passed_on = false;
  EXPECT_EQ(verdict(), "kernel-write error");
  far.writers = {kernel};
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, TheWritersFileMayReadItBackAndPassItOn) {
  near.constant = far.constant = false;
  near.writers.push_back(kernel);
  near.readers = {host(host_route::symbol)};
  EXPECT_EQ(verdict(), "kernel_updates");
  near.by_macro.is_passed_on = true;
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, AConsumerMayWriteItsCopyToo) {
  near.constant = far.constant = false;
  near.writers = near.readers = far.writers = {kernel};
  near.readers[0].reads_by = far.readers[0].reads_by = read_form::atomic;
  EXPECT_EQ(verdict(), "");  // each file draws tickets from a counter that the host resets
  far.readers = {kernel};
  EXPECT_EQ(verdict(), "kernel_updates");
  near.readers = {};
  EXPECT_EQ(verdict(), "kernel-write warning");
}

TEST_F(SharedRules, CudasReadFindsTheOneCopyThatKernelsChange) {
  near.constant = far.constant = false;
  far.writers = {kernel};
  host_file.emplace().storage = storage_kind::none;
  host_file->by_macro = near.by_macro;
  host_file->readers = near.readers = {host(host_route::symbol)};
  EXPECT_EQ(verdict(), "");
  near.readers = {};
  near.writers = {kernel};
  EXPECT_EQ(verdict(), "kernel-write warning");
  host_file->readers = {host(host_route::library)};
  near.by_macro.is_read = far.by_macro.is_read = answer::yes;
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, WithoutPtxOneKernelsUseMayBeAWrite) {
  near.constant = far.constant = false;
  near.code = far.code = module_code::machine_code;
  far.readers = far.writers = {{"k", "b.cu", "app", {}, false}};
  EXPECT_EQ(verdict(), "");
  near.readers = {host(host_route::symbol)};
  EXPECT_EQ(verdict(), "");
  near.readers = {kernel};
  EXPECT_EQ(verdict(), "no_ptx");
}

TEST_F(SharedRules, ABypassThatAKernelMayNotMeetIsNoError) {
  near.writers = {unwrapped()};
  far.readers[0].through_pointer = true;
  EXPECT_EQ(verdict(), "bypass warning");
  far.readers = {host(host_route::symbol)};
  EXPECT_EQ(verdict(), "host_reads_one");
}

TEST_F(SharedRules, AConstantWithNoWriteInSightIsCounted) {
  near.writers = {};
  near.by_macro.is_written = far.by_macro.is_written = false;
  EXPECT_EQ(verdict(), "no_write_seen");
  near.initial = far.initial = 1;
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, ACallThatMayBeAReduceLeavesNoVerdict) {
  near.constant = far.constant = false;
  near.by_macro.is_read = answer::maybe;
  EXPECT_EQ(verdict(), "");
  near.writers.push_back(kernel);
  EXPECT_EQ(verdict(), "unseen_reduce");
}

TEST_F(SharedRules, OnlyTheWrappersKnowTheSymbolOfAFileWithNoCopy) {
  near.storage = storage_kind::none;
  near.writers = {host(host_route::symbol)};
  EXPECT_EQ(verdict(), "");
  near.writers = {unwrapped(host_route::device_address)};
  EXPECT_EQ(verdict(), "");  // there is one copy
  near.writers = {unwrapped()};
  EXPECT_EQ(verdict(), "bypass error");
  far.unseen = unseen_users::other_files;
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, CopiesThatAreSurelyTwoVariablesAreNoSplit) {
  far.by_macro = {2, {"/src/other/x.cuh", 3}, "", false};
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, ADoubtFailsWhateverTheHostDoes) {
  far.by_macro.doubt = "it is shared twice; share it once";
  EXPECT_EQ(verdict(), "ambiguous error");
  near.writers = {};
  near.by_macro.is_written = far.by_macro.is_written = false;
  EXPECT_EQ(verdict(), "ambiguous warning");
}

TEST_F(SharedRules, TheLibraryRefusesAFunctionPointerThatItCanSee) {
  near.holds_code = far.holds_code = answer::yes;
  EXPECT_EQ(verdict(), "function-pointer warning");
  near.by_macro.points_to_code = true;
  far.readers = {};
  EXPECT_EQ(verdict(), "function-pointer error");
  near.storage = far.storage = storage_kind::device_link;
  EXPECT_EQ(verdict(), "");
}

TEST_F(SharedRules, JoinedCopiesOfTwoSizesAreAnError) {
  far.size = 8;
  EXPECT_EQ(verdict(), "mismatch error");
}

}  // namespace
}  // namespace cuconst::tool
