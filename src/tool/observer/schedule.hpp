// Lays a graph's nodes out on lanes, which a replay treats as streams. Two steps are then in order exactly if
// the graph's edges say so.
#pragma once

#include <optional>

#include "tool/observer/work.hpp"

namespace cuconst::tool::observer {

struct step {
  std::size_t node;
  std::size_t lane = 0;                     // 0 is the stream that the graph is launched on
  std::vector<std::size_t> waits_for = {};  // earlier steps on other lanes
  bool is_waited_for = false;
  work_list what = {};
  clock end = {};  // during a replay, if it is waited for
};

// Takes the nodes that each node comes after. Gives nothing if they form a circle. Where the edges leave a
// choice, the nodes keep their order. Branches beyond `most_lanes` share the first lane.
std::optional<std::vector<step>> schedule(const std::vector<std::vector<std::size_t>>& edges,
                                          std::size_t most_lanes);

}  // namespace cuconst::tool::observer
