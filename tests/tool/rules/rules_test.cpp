// What must hold for every row of the table.
#include "tool/rules/rules.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

TEST(Rules, EachThatJudgesVariablesSaysWhichItSuspects) {
  for (const rule& each : all_rules()) {
    EXPECT_EQ(each.suspects != nullptr, each.judge_variable != nullptr) << each.name;
  }
}

TEST(Rules, NoneSuspectsAConstantThatIsUploadedAndRead) {
  copy only;
  only.size = 4;
  only.writers = {party{}};
  only.readers = {{"k", "a.cu", "app", {}}};
  variable right{"x", {only}};
  for (const bool knows_kernels : {false, true}) {
    right.knows_kernels = knows_kernels;
    EXPECT_FALSE(is_suspect(right));
  }
}

}  // namespace
}  // namespace cuconst::tool
