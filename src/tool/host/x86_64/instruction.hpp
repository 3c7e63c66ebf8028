// One x86-64 instruction, reduced to what following an address needs: the few operations that move or adjust
// one, and for all the others just which registers and memory they touch.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tool/util/bytes.hpp"

namespace cuconst::tool::x86_64 {

// The general registers in the processor's order.
// clang-format off
enum reg : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi,
                          r8, r9, r10, r11, r12, r13, r14, r15, no_reg };
// clang-format on

// The System V calling convention.
constexpr std::array<reg, 6> argument_registers{rdi, rsi, rdx, rcx, r8, r9};
constexpr std::array<reg, 9> scratch_registers{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
constexpr std::array<reg, 6> preserved_registers{rbx, rbp, r12, r13, r14, r15};

struct operand {
  enum class form : std::uint8_t { none, general_register, memory, immediate };

  form kind = form::none;
  reg base = no_reg;  // also the register of a register operand
  reg index = no_reg;
  std::uint8_t size = 0;  // in bytes
  bool thread_local_memory = false;
  // The immediate or the displacement. One that is relative to the instruction is made absolute.
  std::uint64_t number = 0;
};

enum class operation : std::uint8_t {
  other,
  nothing,
  compare,
  move,
  move_if,
  load_address,
  add,
  subtract,
  mask,
  clear,
  push,
  pop,
  leave,
  call,
  jump,
  branch,
  return_,
  stop,
};

struct instruction {
  std::uint64_t address = 0;
  std::uint8_t length = 0;
  operation what = operation::other;
  operand target;
  operand source;
  bool wide_immediate = false;  // it holds a 64-bit constant, as addresses in the large code model are

  // For `other`. Registers that only form an address are not among those read.
  std::uint16_t registers_read = 0;
  std::uint16_t registers_written = 0;
  operand memory;  // of any operation
  bool writes_memory = false;

  std::uint64_t next() const { return address + length; }
};

// Nothing if `code`, which lies at `address`, does not start with a valid instruction.
std::optional<instruction> decode(bytes code, std::uint64_t address);

}  // namespace cuconst::tool::x86_64
