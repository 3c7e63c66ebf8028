// Looks into one variable, in steps of rising cost, and stops once it is plain that no rule can report it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

struct examination {
  bool written_by_hand = false;   // the host writes several of its copies one by one
  std::optional<variable> facts;  // if it is suspect, or if everything is wanted
};

// What the rest of the program means for a copy.
struct surroundings {
  std::function<bool(const registered_copy&)> reachable_from_elsewhere;
  std::size_t modules_with_kernels = 0;
  bool is_named_to_repair = false;  // the repair was told this name
};

examination examine(const std::string& name, const std::vector<registered_copy>& copies,
                    const surroundings& around, extent wanted);

}  // namespace cuconst::tool
