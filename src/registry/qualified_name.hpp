// The macros learn a variable's qualified name from the signature of a function template that has the
// variable as its argument. g++ spells that signature out and clang gives it mangled; both come to the same
// name here.
#pragma once

#include <string>

namespace cuconst::registry {

std::string qualified_name(const char* signature);

}  // namespace cuconst::registry
