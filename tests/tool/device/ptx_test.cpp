// The reader's pieces. device/from_ptx_test.cpp has the variables, and what the statements mean.
#include "tool/device/ptx.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

TEST(PtxReader, GivesParameterSizesAndSkipsAnUnreadBody) {
  ptx_reader reader(R"(.version 8.0
    .visible .entry k(.param .u64 .ptr .global .align 4 a, .param .align 8 .b8 b[24], .param .u16 c)
    { { .const .u32 inner; } ret; }
    .global .u32 after;)");
  const auto kernel = std::get<ptx_function>(reader.next_definition().value());
  ASSERT_EQ(kernel.parameters.size(), 3);
  EXPECT_EQ(kernel.parameters[0].size, 8);
  EXPECT_EQ(kernel.parameters[1].size, 24);
  EXPECT_EQ(kernel.parameters[2].size, 2);
  EXPECT_EQ(std::get<ptx_variable>(reader.next_definition().value()).name, "after");
  EXPECT_FALSE(reader.next_definition());
}

TEST(PtxReader, GivesEachNameItsOperand) {
  ptx_reader reader(".version 8.0 .func f() { L: @!%p1 ld.global.v2.u32 {%r1, %r2}, [d+4]; }");
  reader.next_definition();
  const ptx_statement* load = reader.next_statement();
  ASSERT_NE(load, nullptr);
  EXPECT_EQ(load->opcode, "ld.global.v2.u32");
  ASSERT_EQ(load->mentions.size(), 3);
  EXPECT_EQ(load->mentions[1].operand, 0);
  EXPECT_EQ(load->mentions[2].operand, 1);
  EXPECT_TRUE(load->mentions[2].as_address);
  EXPECT_EQ(reader.next_statement(), nullptr);
}

}  // namespace
}  // namespace cuconst::tool
