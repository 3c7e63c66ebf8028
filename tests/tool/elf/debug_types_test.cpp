// Values as the source would spell them.
#include "tool/elf/debug_info.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

template <class Number>
std::string spelled(field::form kind, Number number) {
  return value_of({"", kind, 0, sizeof number, {{3, "three"}}}, bytes(&number, sizeof number));
}

TEST(Field, PrintsEachKindOfNumber) {
  EXPECT_EQ(spelled(field::form::signed_integer, short{-2}), "-2");
  EXPECT_EQ(spelled(field::form::unsigned_integer, ~std::uint64_t{0}), "18446744073709551615");
  EXPECT_EQ(spelled(field::form::signed_integer, 3), "three");
  EXPECT_EQ(spelled(field::form::floating, 0.1F), "0.1");
  EXPECT_EQ(spelled(field::form::floating, 1 + 1e-15), "1.000000000000001");
  EXPECT_EQ(spelled(field::form::boolean, true), "true");
  EXPECT_EQ(spelled(field::form::pointer, std::uint64_t{0}), "null");
  EXPECT_EQ(spelled(field::form::pointer, std::uint64_t{255}), "0xff");
}

}  // namespace
}  // namespace cuconst::tool
