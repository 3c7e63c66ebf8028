// Machine code written by hand, for paths that a compiler cannot be made to produce on demand. Each piece
// starts with the placeholder's address in rax.
#include "tool/host/x86_64/address_flow.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool::x86_64 {
namespace {

using namespace std::string_literals;

// A call is `call rel32` with its field still to be filled in: one letter names the callee.
std::string outcome_of(const std::string& body) {
  constexpr std::uint64_t start = 0x1000;
  std::string code = "\x48\x8D\x05\0\0\1\0"s + body + "\xC3";
  image in;
  in.imports = {{0x9000 + 'W', "cudaMemcpyToSymbol_ptds"},
                {0x9000 + 'R', "cudaMemcpyFromSymbol"},
                {0x9000 + 'X', "exit"},
                {0x9000 + 'F', "cudaFree"},
                {0x9000 + 'M', "cudaMalloc"},
                {0x9000 + 'U', "unknown"}};
  for (std::size_t at = 0; (at = code.find("\xE8...", at)) != std::string::npos; at += 5) {
    bytes(code).patch(at + 1, static_cast<std::uint32_t>(0x9000 + code[at + 4] - (start + at + 5)));
  }
  in.sections.push_back({{start, code.size()}, bytes(code), section_role::code});
  in.functions = {{start, code.size()}};
  const registrations no_registrations;
  std::string letters;
  for (const placeholder_use& use :
       address_flow(in, no_registrations).follow(machine(in), *decode(bytes(code), start), 0, 8)) {
    if (!use.is_hand_over()) letters += "wr?lsak"[static_cast<int>(use.kind)];
  }
  return letters;
}

const std::string to_first = "\x48\x89\xC7";        // mov rdi, rax
const std::string to_second = "\x48\x89\xC6";       // mov rsi, rax
const std::string keep = "\x48\x89\xC3";            // mov rbx, rax
const std::string kept_to_first = "\x48\x89\xDF";   // mov rdi, rbx
const std::string spill = "\x48\x89\x44\x24\x08";   // mov [rsp+8], rax
const std::string reload = "\x48\x8B\x7C\x24\x08";  // mov rdi, [rsp+8]
const std::string call_write = "\xE8...W";
const std::string call_read = "\xE8...R";

TEST(AddressFlow, TellsAWriteFromARead) {
  EXPECT_EQ(outcome_of(to_first + call_write), "w");
  EXPECT_EQ(outcome_of(to_second + call_read), "r");
  EXPECT_EQ(outcome_of(spill + "\xE8...U" + reload + call_write), "w");
}

TEST(AddressFlow, AReadDoesNotHideALaterWriteOnOneBranch) {
  EXPECT_EQ(outcome_of(keep + to_second + call_read + "\x74\x08" + kept_to_first + call_write), "rw");
}

TEST(AddressFlow, TellsUsesOfThePlaceholderItself) {
  const std::string forget = "\x31\xC0";                // xor eax, eax
  EXPECT_EQ(outcome_of("\x8B\x40\x04"), "l");           // mov eax, [rax+4]
  EXPECT_EQ(outcome_of("\x83\x38\x05" + forget), "l");  // cmp dword [rax], 5
  EXPECT_EQ(outcome_of("\x89\x08" + forget), "s");      // mov [rax], ecx
  EXPECT_EQ(outcome_of(to_first + "\xE8...M"), "a");
  EXPECT_EQ(outcome_of(to_first + "\xE8...F"), "");
  // These are of a neighbour, whose end or whose start less one element is the placeholder's address.
  EXPECT_EQ(outcome_of("\x8B\x40\xFC"), "");  // mov eax, [rax-4]
  EXPECT_EQ(outcome_of("\x8B\x04\x88"), "");  // mov eax, [rax+rcx*4]
}

TEST(AddressFlow, AVectorStoreReplacesWhatASlotHeld) {
  const std::string overwrite = "\x0F\x11\x44\x24\x08";  // movups [rsp+8], xmm0
  const std::string use = "\x8B\x07";                    // mov eax, [rdi]
  EXPECT_EQ(outcome_of(spill + reload + call_write + reload + use), "wl");
  EXPECT_EQ(outcome_of(spill + reload + call_write + overwrite + reload + use), "w");
}

TEST(AddressFlow, StopsAtACallThatDoesNotReturn) {
  EXPECT_EQ(outcome_of(keep + to_second + call_read + "\xE8...X" + kept_to_first + call_write), "r");
}

TEST(AddressFlow, RemembersOnlyAFewOfEndlesslyManyStores) {
  const image nothing;
  watch_log log;
  machine state(nothing);
  state.start_watching(*decode(bytes("\x48\x8D\x05\0\0\1\0", 7), 0), log);
  for (int turn = 0; turn < 1000; ++turn) state.push(state[rax], 7);
  EXPECT_LT(state.stack_slots().size(), 100);
  EXPECT_TRUE(log.lost);
}

TEST(AddressFlow, APointerToALocalFromBeforeAJumpMayReachTheDeviceAddress) {
  const image nothing;
  watch_log log;
  machine state(nothing);
  const value stack = state[rsp];
  state.step(*decode(bytes("\x48\x8D\x5C\x24\x08", 5), 0));  // lea rbx, [rsp+8]
  state.forget_values();
  state[rsp] = stack;
  state.start_watching(*decode(bytes("\x48\x8D\x05\0\0\1\0", 7), 0), log);
  state.store({value::form::stack, stack.number + 16}, {value::form::device}, 7);
  EXPECT_FALSE(state.exposes_device_address());
  state.step(*decode(bytes(kept_to_first), 0));
  EXPECT_TRUE(state.exposes_device_address());
}

TEST(AddressFlow, WhateverIsNotUnderstoodIsAnEscape) {
  EXPECT_EQ(outcome_of(""), "?");  // returned
  EXPECT_EQ(outcome_of(to_first + "\xE8...U"), "?");
  EXPECT_EQ(outcome_of("\x48\x89\xC1" + call_read), "?");  // mov rcx, rax
  EXPECT_EQ(outcome_of(spill + to_second + call_read), "r?");
  EXPECT_EQ(outcome_of("\x48\x89\x01" + to_second + call_read), "r?");          // mov [rcx], rax
  EXPECT_EQ(outcome_of("\x66\x48\x0F\x6E\xC0" + to_second + call_read), "r?");  // movq xmm0, rax
  EXPECT_EQ(outcome_of(keep + to_second + call_read + "\xFF\xE1"), "r?");       // jmp rcx
  EXPECT_EQ(outcome_of("\x50\xEB\xFD"), "?");                                   // push rax, for ever
}

}  // namespace
}  // namespace cuconst::tool::x86_64
