// Where the order or the content of a graph is in doubt, its writes count as unseen and come first. That can
// hide a finding, but cannot make one.
#include "tool/observer/graphs.hpp"

#include <algorithm>
#include <utility>

#include "tool/util/lists.hpp"

namespace cuconst::tool::observer {
namespace {

work_list with_unseen_writes_first(work_list all) {
  for (work& each : all) {
    if (auto* copy = std::get_if<transfer>(&each)) {
      copy->kind = transfer::source::unseen;
      copy->recorded = nullptr;
    }
  }
  // What a stream waited for comes before its kernels too, and what it signals comes after them.
  const auto place_of = [](const work& each) {
    const auto* launch = std::get_if<kernel_launch>(&each);
    if (launch != nullptr && !launch->blind) return 2;
    if (std::holds_alternative<event_wait>(each) || std::holds_alternative<hidden_wait>(each)) return 0;
    return launch != nullptr || std::holds_alternative<transfer>(each) ||
                   std::holds_alternative<unknown_work>(each)
               ? 1
               : 3;
  };
  std::stable_sort(all.begin(), all.end(),
                   [&](auto& one, auto& other) { return place_of(one) < place_of(other); });
  return all;
}

// Two captured uploads from one place send the same bytes at a replay, unless the graph itself changes those.
void mark_reused_sources(std::vector<step>& steps) {
  std::unordered_map<std::uint64_t, transfer*> by_source;
  for (step& each : steps) {
    for (work& part : each.what) {
      auto* copy = std::get_if<transfer>(&part);
      const bool may_fill_source =
          std::holds_alternative<host_function>(part) || std::holds_alternative<hidden_wait>(part);
      if (may_fill_source) by_source.clear();
      if (copy != nullptr) by_source.erase(copy->to);
      if (copy == nullptr || !copy->recorded || !copy->recorded->is_captured) continue;
      transfer& first = *by_source.try_emplace(copy->from, copy).first->second;
      const std::string& now = copy->recorded->bytes;
      const std::string& then = first.recorded->bytes;
      if (now.compare(0, then.size(), then, 0, now.size()) != 0) first.recorded_again = copy->recorded;
    }
  }
}

}  // namespace

void graphs::clone(handle graph, handle original) {
  graph_record copy = snapshot_of(original);
  for (node_record& node : copy.nodes) node.id = nullptr;
  graphs_[graph] = std::move(copy);
  graphs_[graph].has_hidden_nodes = true;
}

void graphs::destroy(handle graph) {
  const auto found = graphs_.find(graph);
  if (found == graphs_.end()) return;
  for (const node_record& node : found->second.nodes) {
    // The handle of a node that was destroyed earlier may be in use again.
    const auto place = nodes_.find(node.id);
    if (place != nodes_.end() && place->second.graph == graph) nodes_.erase(place);
  }
  graphs_.erase(found);
}

void graphs::add_node(handle graph, handle node) {
  nodes_.erase(node);
  const auto found = graphs_.find(graph);
  if (found == graphs_.end()) return;
  nodes_[node] = {graph, found->second.nodes.size()};
  found->second.nodes.push_back({node});
}

void graphs::place_node(handle node, const handle* earlier, std::size_t count) {
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return;
  find_node(node)->is_placed = true;
  for (std::size_t each = 0; each < count; ++each) add_edge(found->second.graph, earlier[each], node);
}

void graphs::add_edge(handle graph, handle from, handle to) {
  const auto found = graphs_.find(graph);
  const auto first = nodes_.find(from);
  const auto second = nodes_.find(to);
  if (found == graphs_.end()) {
    hidden_node_changed_ = true;
  } else if (first == nodes_.end() || second == nodes_.end() || first->second.graph != second->second.graph) {
    found->second.has_unknown_edges = true;
  } else {
    find_node(to)->after.push_back(first->second.index);
  }
}

void graphs::remove_edge(handle from, handle to) {
  const auto first = nodes_.find(from);
  node_record* second = find_node(to);
  if (first != nodes_.end() && second != nullptr)
    erase_if(second->after, [&](std::size_t each) { return each == first->second.index; });
}

void graphs::replace_by(handle graph, const work& what) {
  destroy(graph);
  graphs_[graph].nodes.push_back({nullptr, {what}});
}

graphs::node_record* graphs::find_node(handle node) {
  const auto found = nodes_.find(node);
  return found != nodes_.end() ? &graphs_.at(found->second.graph).nodes.at(found->second.index) : nullptr;
}

bool graphs::extend_node(handle node, const work_list& what) {
  node_record* found = find_node(node);
  if (found != nullptr) found->what.insert(found->what.end(), what.begin(), what.end());
  return found != nullptr;
}

bool graphs::change_node(handle node, const work_list& what) {
  node_record* found = find_node(node);
  if (found != nullptr) found->what = what;
  hidden_node_changed_ |= found == nullptr;
  return found != nullptr;
}

graphs::node_record* graphs::node_to_change(handle executable, handle node) {
  executable_record& found = executables_[executable];
  found.is_scheduled = false;
  std::vector<node_record>& nodes = found.graph.nodes;
  const auto place = nodes_.find(node);
  if (place != nodes_.end() && place->second.index < nodes.size() && nodes[place->second.index].id == node) {
    return &nodes[place->second.index];
  }
  found.graph.distrusted = true;
  return nullptr;
}

bool graphs::change_node_of_executable(handle executable, handle node, const work_list& what) {
  node_record* found = node_to_change(executable, node);
  if (found != nullptr) found->what = what;
  return found != nullptr;
}

void graphs::enable_node(handle executable, handle node, bool enabled) {
  if (node_record* found = node_to_change(executable, node)) found->enabled = enabled;
}

graphs::graph_record graphs::snapshot_of(handle graph) const {
  const auto found = graphs_.find(graph);
  graph_record copy = found != graphs_.end() ? found->second : graph_record();
  copy.distrusted |= hidden_node_changed_ && copy.has_hidden_nodes;
  return copy;
}

work_list graphs::work_of_child(handle graph) const {
  work_list all;
  for (const step& each : steps_of(snapshot_of(graph))) append(all, each.what);
  return all;
}

void graphs::note_child(handle node) {
  const auto found = nodes_.find(node);
  if (found != nodes_.end()) graphs_.at(found->second.graph).has_hidden_nodes = true;
}

void graphs::instantiate(handle executable, handle graph) { executables_[executable] = {snapshot_of(graph)}; }

void graphs::update(handle executable, handle graph) {
  executable_record& found = executables_[executable];
  const graph_record old = std::exchange(found.graph, snapshot_of(graph));
  found.is_scheduled = false;
  // The nodes keep the handles of the graph that was instantiated, and stay disabled.
  graph_record& fresh = found.graph;
  fresh.distrusted |= old.distrusted || old.nodes.size() != fresh.nodes.size();
  for (std::size_t index = 0; index < std::min(old.nodes.size(), fresh.nodes.size()); ++index) {
    fresh.nodes[index].id = old.nodes[index].id;
    fresh.nodes[index].enabled = old.nodes[index].enabled;
  }
}

std::vector<step> graphs::steps_of(const graph_record& graph) {
  constexpr std::size_t most_lanes = 32;
  std::vector<std::vector<std::size_t>> edges;
  edges.reserve(graph.nodes.size());
  for (const node_record& node : graph.nodes) edges.push_back(node.after);
  const bool are_placed = all(graph.nodes, [](const node_record& node) { return node.is_placed; });
  std::optional<std::vector<step>> steps = schedule(edges, are_placed ? most_lanes : 1);
  if (steps && !graph.has_unknown_edges && !graph.distrusted) {
    for (step& each : *steps) {
      if (graph.nodes[each.node].enabled) each.what = graph.nodes[each.node].what;
    }
    mark_reused_sources(*steps);
    return std::move(*steps);
  }
  step whole{0};
  for (const node_record& node : graph.nodes) {
    if (node.enabled || graph.distrusted) append(whole.what, node.what);
  }
  for (work& each : whole.what) {
    if (auto* launch = std::get_if<kernel_launch>(&each)) launch->judged &= !graph.distrusted;
  }
  whole.what = with_unseen_writes_first(std::move(whole.what));
  return {std::move(whole)};
}

graphs::replay& graphs::replay_of(handle executable) {
  executable_record& found = executables_[executable];
  if (std::exchange(found.is_scheduled, true)) return found.replay;
  found.replay.steps = steps_of(found.graph);
  for (const step& each : found.replay.steps) {
    if (each.lane > found.replay.branches.size()) found.replay.branches.resize(each.lane);
  }
  return found.replay;
}

}  // namespace cuconst::tool::observer
