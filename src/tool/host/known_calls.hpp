// What the tool knows about library functions by their names: above all, which arguments of the CUDA
// runtime's functions and of cuconst's own take a placeholder or a device address.
#pragma once

#include <array>
#include <string_view>

#include "tool/host/host_route.hpp"

namespace cuconst::tool {

enum class argument_role {
  other,
  written_symbol,  // a placeholder, whose copy is written
  read_symbol,     // likewise, read
  located_symbol,  // a placeholder, whose copy's device address is stored through the first argument
  placed_symbol,   // a placeholder, whose copies the call after this one writes or reads
  destination,     // a pointer, which may be a copy's device address or, by mistake, a placeholder
  source,
  result,     // where a new pointer or handle is put
  untouched,  // a placeholder, of which at most the size is asked
};

struct runtime_function {
  std::string_view name;
  std::array<argument_role, 6> arguments;  // in order; those left out are `other`
  host_route route = host_route::symbol;
  // False if it counts only where an argument is as described, and is otherwise a function like any other.
  bool is_fully_known = true;
  bool returns_destination = false;  // an optimiser then uses the result in place of the first argument
};

// Null unless the function matters. The name may be the per-thread stream's form, or its wrapper's.
const runtime_function* runtime_function_named(std::string_view name);

// Whether link.flags leads the program's calls of it to a wrapper.
bool has_wrapper(const runtime_function& function);

// It prints, instruments or unwinds, so an address that it is given goes no further.
bool is_harmless(std::string_view name);

bool never_returns(std::string_view name);

// Whether it is a function of the library or the repair, or a template from the library's headers.
bool is_cuconst_function(std::string_view name);

}  // namespace cuconst::tool
