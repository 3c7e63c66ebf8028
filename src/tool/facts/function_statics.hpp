// A `static` in an inline device function has a copy in each module, like a variable in a header. The host
// never registers it, so only the device code can show that there is one.
#pragma once

#include <deque>
#include <map>

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

struct function_statics {
  std::map<std::string, std::vector<registered_copy>> copies;  // by printed name; those that have several
  std::size_t modules_left_out = 0;                            // because they would take too long
};

function_statics find_function_statics(std::deque<binary>& binaries);

}  // namespace cuconst::tool
