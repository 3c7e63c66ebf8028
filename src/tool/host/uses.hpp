// What host code does with each placeholder, and so with the copy that it stands for. This is how the checker
// knows, without running anything, that nothing writes a copy.
//
// Host code can write a copy only by handing its placeholder's address to the CUDA runtime. So the tool finds
// every mention of that address and follows it to where it goes:
//
//   1. Scan.      Search the bytes of the code, and the pointers in the data, for what could be the address.
//                 Decoding a whole library would take seconds, and this takes a small part of one.
//   2. Confirm.   Decode only the functions that have a hit. Registration is a mention too, and is left out.
//   3. Follow.    Run on from the mention, down both sides of each branch and into each function that gets
//                 the address, on a model of the processor that knows little more than where it is.
//   4. Classify.  At a call of the runtime, the argument that holds the address tells a write from a read.
//
// For example:
//
//   cudaMemcpyToSymbol(gravity, ...);          a write
//   upload(&gravity);                          a write, if `upload` passes it on to that call
//   cudaGetSymbolAddress(&p, gravity);         nothing yet, but now the device address in p is followed too
//   cudaMemcpy(p, ...);                        a write
//   table[i] = &gravity;                       an escape
//   cudaMemcpyToSymbol(&gravity, ...);         a pointer as the symbol, which CUDA refuses
//   gravity = 9;                               a store, which changes the placeholder and not the copy
//
// An escape is any mention that cannot be followed to its end, and means that the copy may be written. So a
// doubt can hide a fault, but can never make a written copy look unwritten.
#pragma once

#include <unordered_map>
#include <vector>

#include "tool/host/host_route.hpp"
#include "tool/host/registration.hpp"

namespace cuconst::tool {

// A call that gives the address to a function of another linked file.
struct hand_over {
  std::string_view function;
  std::size_t argument = 0;
  bool is_device_address = false;
};

struct placeholder_use {
  enum class form : std::uint8_t {
    // Of the copy.
    write,
    read,
    escape,
    // Of the placeholder itself, as if it were an ordinary variable.
    load,
    store,
    allocation,         // cudaMalloc or the like puts its result there
    launch,             // a kernel gets its address, as if that were on the device
    pointer_as_symbol,  // a pointer to it is passed as the symbol; the call is also listed as an escape
  };

  form kind;
  std::uint64_t code;  // the call, in the function that names the placeholder; 0 for a pointer in data
  host_route route = host_route::unknown;
  hand_over handed = {};  // of an escape, which is then listed once more without this
  bool is_kept = false;   // a global or a result gets the device address, so writes through it are looked for

  bool is_hand_over() const { return !handed.function.empty(); }
  bool reaches_copy() const { return kind == form::write || kind == form::read || kind == form::escape; }
};

using placeholder_uses = std::unordered_map<std::uint64_t, std::vector<placeholder_use>>;

// Whether to follow a device address on from a global or a function that keeps it. That searches all the code
// again.
enum class kept_address { is_an_escape, is_followed };

// By the placeholder's address. A placeholder that only its registration mentions has no entry.
placeholder_uses find_placeholder_uses(const image& in, const registrations& registered, kept_address kept);

}  // namespace cuconst::tool
