// Two ways to name a variable that CUDA refuses and the library accepts. A binary does not tie the first to
// the variable, nor the second if the loader binds the call, so they are looked for in the sources:
//
//   cudaMemcpyToSymbol("gain", ...);           CUDA dropped the look-up by name in version 5
//   cudaMemcpyToSymbol(gain_pointer(), ...);   the template takes the address of the temporary pointer
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace cuconst::tool {

struct refused_symbols {
  std::set<std::string> strings;    // without their quotes
  std::set<std::string> getters;    // the functions' names, without namespaces
  std::set<std::string> looked_up;  // the strings that cudaGetSymbolAddress gets
};

refused_symbols find_refused_symbols(const std::vector<std::filesystem::path>& sources);

}  // namespace cuconst::tool
