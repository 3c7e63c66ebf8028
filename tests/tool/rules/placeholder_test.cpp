// When a store to a placeholder is a finding, and when it is only noted. Each test starts from one copy that
// the host assigns to and a kernel reads.
#include <gtest/gtest.h>

#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

class PlaceholderRule : public testing::Test {
 protected:
  PlaceholderRule() {
    assigned.size = 4;
    assigned.constant = false;
    assigned.mistakes.stores = {host};
    assigned.readers = {kernel};
  }

  // The severity of each finding, and the cause of each gap.
  static std::string verdict(const std::vector<copy>& copies) {
    judgement judged;
    const rule* placeholder =
        find_if(all_rules(), [](const rule& each) { return each.name == "placeholder"; });
    placeholder->judge_variable({"x", copies}, judged);
    std::string text;
    for (const finding& each : judged.findings) text += name_of(each.severity);
    for (const variable_gap& each : judged.gaps) text += each.cause->key;
    return text;
  }

  const party host{"", "a.cu", "app", {}};
  const party kernel{"k", "b.cu", "app", {}};
  const party possible_kernel{"k", "b.cu", "app", {}, false};
  copy assigned;
};

TEST_F(PlaceholderRule, AnotherFilesKernelCountsUnlessItsCopyIsUnrelatedOrUploaded) {
  copy other = assigned;
  other.mistakes = {};
  assigned.readers = {};
  EXPECT_EQ(verdict({assigned, other}), "warning");
  other.size = 8;
  EXPECT_EQ(verdict({assigned, other}), "");
  other.size = 4;
  assigned.declaration = other.declaration = {"/src/x.cuh", 3};
  EXPECT_EQ(verdict({assigned, other}), "error");
  other.writers = {host};
  EXPECT_EQ(verdict({assigned, other}), "");
}

TEST_F(PlaceholderRule, WithoutPtxOnlyTheSoleUserIsTakenToRead) {
  assigned.code = module_code::machine_code;
  assigned.readers = assigned.writers = {possible_kernel};
  EXPECT_EQ(verdict({assigned}), "warning");
  assigned.readers = assigned.writers = {possible_kernel, possible_kernel};
  EXPECT_EQ(verdict({assigned}), "no_ptx");
}

TEST_F(PlaceholderRule, AFileThatWasNotCheckedMayUploadAnExportedPlaceholder) {
  EXPECT_EQ(verdict({assigned}), "error");
  assigned.unseen = unseen_users::other_files;
  EXPECT_EQ(verdict({assigned}), "exported");
}

}  // namespace
}  // namespace cuconst::tool
