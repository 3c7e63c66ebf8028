// All that the tool asks of host machine code. x86_64/ defines these functions, and nothing else knows an
// instruction, a register or a calling convention. Another processor would be another such folder, together
// with its relocations in elf/.
#pragma once

#include <map>
#include <vector>

#include "tool/host/uses.hpp"

namespace cuconst::tool::processor {

// Finds and runs the constructors. Each module that one of them registers moves from `unregistered`, where it
// is known by its wrapper's address, to `into`, with its variables and kernels.
void read_constructors(const image& in, std::map<std::uint64_t, registered_module>& unregistered,
                       registrations& into);

// Follows each instruction that uses a placeholder or takes its address. They are sorted and do not overlap.
void find_uses_in_code(const image& in, const registrations& registered,
                       const std::vector<address_range>& placeholders, kept_address kept,
                       placeholder_uses& into);

// What the function at `start` does with the address that it is handed.
std::vector<placeholder_use> follow_argument(const image& in, const registrations& registered,
                                             std::uint64_t start, const hand_over& handed);

struct code_reference {
  enum class form : std::uint8_t {
    call,       // or a short jump
    long_jump,  // it may enter the cold part of a function, which can happen anywhere in that part
    address,
  };

  std::uint64_t target;
  form kind;
};

// Whatever `code` may call, jump to or take the address of, outside itself and other than to register it. It
// errs on the side of too many.
std::vector<code_reference> code_references(const image& in, const registrations& registered,
                                            address_range code);

// The addresses of what looks like a direct call of one of `functions`. Both are sorted. It searches all the
// code.
std::vector<std::uint64_t> possible_calls(const image& in, const std::vector<std::uint64_t>& functions);

}  // namespace cuconst::tool::processor
