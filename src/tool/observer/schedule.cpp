// A node takes the first lane whose last step it comes after anyway.
#include "tool/observer/schedule.hpp"

#include <queue>

namespace cuconst::tool::observer {
namespace {

std::vector<step> in_order(const std::vector<std::vector<std::size_t>>& edges) {
  std::vector<std::vector<std::size_t>> followers(edges.size());
  std::vector<std::size_t> missing(edges.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t node = 0; node < edges.size(); ++node) {
    for (const std::size_t earlier : edges[node]) followers[earlier].push_back(node);
    missing[node] = edges[node].size();
    if (missing[node] == 0) ready.push(node);
  }
  std::vector<step> steps;
  while (!ready.empty()) {
    steps.push_back({ready.top()});
    ready.pop();
    for (const std::size_t later : followers[steps.back().node]) {
      if (--missing[later] == 0) ready.push(later);
    }
  }
  return steps;
}

}  // namespace

std::optional<std::vector<step>> schedule(const std::vector<std::vector<std::size_t>>& edges,
                                          std::size_t most_lanes) {
  std::vector<step> steps = in_order(edges);
  if (steps.size() != edges.size()) return std::nullopt;
  std::vector<std::size_t> step_of(edges.size());
  // For each lane, how many steps it has; and for each step, how many of those it is or comes after.
  std::vector<std::size_t> lengths(most_lanes);
  std::vector<std::vector<std::size_t>> behind(steps.size(), lengths);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    step& placed = steps[at];
    step_of[placed.node] = at;
    for (const std::size_t earlier : edges[placed.node]) {
      for (std::size_t lane = 0; lane < most_lanes; ++lane)
        behind[at][lane] = std::max(behind[at][lane], behind[step_of[earlier]][lane]);
    }
    while (placed.lane < most_lanes && behind[at][placed.lane] != lengths[placed.lane]) ++placed.lane;
    placed.lane %= most_lanes;
    behind[at][placed.lane] = ++lengths[placed.lane];
    for (const std::size_t earlier : edges[placed.node]) {
      if (steps[step_of[earlier]].lane == placed.lane) continue;
      steps[step_of[earlier]].is_waited_for = true;
      placed.waits_for.push_back(step_of[earlier]);
    }
  }
  return steps;
}

}  // namespace cuconst::tool::observer
