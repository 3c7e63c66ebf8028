// The vectorised scan must find a displacement wherever it lies, in either direction.
#include "tool/host/x86_64/scan.hpp"

#include <gtest/gtest.h>

#include "tool/host/processor.hpp"

namespace cuconst::tool::x86_64 {
namespace {

TEST(CodeScan, FindsAFieldAtEveryOffset) {
  constexpr std::uint64_t start = 0x5000'0000;
  for (const std::uint64_t target : {0x1000UL, start + 0x100, start + 0x100'0020, 0xC000'0000UL}) {
    for (std::size_t field = 1; field + 4 <= 70; ++field) {
      std::string code(70, '\x90');
      code[field - 1] = '\x3D';
      bytes(code).patch(field, static_cast<std::uint32_t>(target - (start + field + 4)));
      image in;
      in.sections.push_back({{start, code.size()}, bytes(code), section_role::code});
      EXPECT_EQ(possible_references(in, {{target, 4}}), std::vector{start + field});
      EXPECT_TRUE(possible_references(in, {{target + 1, 4}}).empty());
    }
  }
}

TEST(CodeScan, OnlyARealShortJumpReachesTheNextFunction) {
  const auto references_of = [](const std::string& code) {
    constexpr std::uint64_t start = 0x1000;
    image in;
    in.sections.push_back({{start, code.size()}, bytes(code), section_role::code});
    in.functions = {{start, 4}, {start + 4, 1}};
    return processor::code_references(in, {}, in.functions[0]).size();
  };
  EXPECT_EQ(references_of("\x90\x74\x01\xC3\xC3"), 1U);  // nop; je next; ret
  EXPECT_EQ(references_of("\x90\xEB\x01\xC3\xC3"), 1U);  // nop; jmp next; ret
  EXPECT_EQ(references_of("\x8B\x75\x01\xC3\xC3"), 0U);  // mov esi, [rbp + 1]; ret
}

}  // namespace
}  // namespace cuconst::tool::x86_64
