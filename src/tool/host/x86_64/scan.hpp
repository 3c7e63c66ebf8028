// Finds the code that may mention given addresses without decoding it, which for a large library would take
// seconds. An instruction that takes an address looks like this:
//
//   48       8D       3D           F4 2F 00 00        lea rdi, [rip + 0x2FF4]
//   prefix   opcode   ModRM        the field
//                     00 111 101
//                     |  |   |
//                     |  rdi |
//                     +------+---- 00 and 101 mean "relative to the next instruction"
//
// So any four bytes after a byte of the form 00xxx101 are taken as a distance from their own end. Code built
// without -fPIC can also hold a whole address in any four bytes. A hit may be a coincidence, which decoding
// the one function around it settles.
#pragma once

#include <functional>
#include <vector>

#include "tool/host/registration.hpp"
#include "tool/host/x86_64/machine.hpp"

namespace cuconst::tool::x86_64 {

// The addresses, in order, of the fields that may refer to one of `targets` or to a slot of the global offset
// table that points to one. `targets` are sorted and do not overlap.
std::vector<std::uint64_t> possible_references(const image& in, const std::vector<address_range>& targets);

// Whether the field is part of an instruction that only serves a registration.
bool serves_registration(const registrations& registered, std::uint64_t field);

// Machine code can be decoded only from where a function starts. A sweep goes from there to the places that a
// scan has found, and on the way a machine picks up the stack addresses that later calls will be given.

// `places` are sorted. `visit` gets each instruction that holds one, and the machine just before it. Returns
// the places that could not be decoded.
std::vector<std::uint64_t> sweep(const image& in, const std::vector<std::uint64_t>& places,
                                 const std::function<void(const machine&, const instruction&)>& visit);

// The same for the calls of some functions.
void sweep_calls(const image& in, const std::set<std::uint64_t>& functions,
                 const std::function<void(const machine&, const instruction&)>& visit);

}  // namespace cuconst::tool::x86_64
