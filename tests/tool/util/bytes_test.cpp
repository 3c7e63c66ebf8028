// The checked slice must refuse every read that leaves it, however the arithmetic would wrap.
#include "tool/util/bytes.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

TEST(Bytes, ReadsInsideAndThrowsOutside) {
  const bytes four("\1\2\0\4", 4);
  EXPECT_EQ(four.read<std::uint16_t>(0), 0x0201);
  EXPECT_EQ(four.string_at(0), "\1\2");
  EXPECT_EQ(four.string_at(3), "\4");
  EXPECT_TRUE(four.from(4).empty());
  EXPECT_THROW(four.read<std::uint16_t>(3), error);
  EXPECT_THROW(four.from(5), error);
  EXPECT_THROW(four.sub(2, ~std::uint64_t{0}), error);
  EXPECT_THROW(four.sub(~std::uint64_t{0}, 2), error);
}

}  // namespace
}  // namespace cuconst::tool
