// A pattern matches whole names.
#include "tool/util/name_patterns.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

TEST(NamePatterns, MatchesWholeNamesWithWildcards) {
  const name_patterns list({"sim::*,t?p", "pair<int,float>", "of<int [4]>"});
  for (const char* name : {"sim::a::b", "tap", "pair<int, float>", "of<int [4]>"})
    EXPECT_TRUE(list.matches(name)) << name;
  for (const char* name : {"taps", "my::sim::a", "of<int4>", ""}) EXPECT_FALSE(list.matches(name)) << name;
}

}  // namespace
}  // namespace cuconst::tool
