// Whether cuconst's overloads will take a write, once its variable is shared. They miss a few spellings of
// the call, and any call that the compiler reads before them. The binary cannot tell: casts leave no trace in
// it, and a wrapper shows only if it was not inlined. So the text of the call is read.
#pragma once

#include <filesystem>
#include <string>

#include "tool/facts/facts.hpp"
#include "tool/source/tokens.hpp"

namespace cuconst::tool::fix {

// Gives each write by cudaMemcpyToSymbol the route `wrapper` if the overloads would miss it. A write through
// a wrapper that they can serve gets the route `symbol`, and the place of the wrapper's own call. Where the
// text does not tell, the binary's word stands.
void reroute_uploads(program_facts& facts, const std::filesystem::path& folder);

// The call of cudaMemcpyToSymbol on that line, if it is a wrapper's: its symbol is a parameter, and not the
// variable by name. Such a call may come before the variable's header, and so before the overloads.
const token* wrapper_call_at(const tokenized_file& file, int line, const std::string& variable);

}  // namespace cuconst::tool::fix
