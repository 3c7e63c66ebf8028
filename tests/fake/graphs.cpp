// The fake's graphs. An executable graph is a clone, whose nodes remember which they were made from.
#include <algorithm>
#include <utility>

#include "fake/state.hpp"

namespace fake {
namespace {

int depth_of(CUgraphNode node, std::map<CUgraphNode, int>& known) {
  int& depth = known[node];
  if (depth != 0) return depth;
  for (CUgraphNode each : node->after) depth = std::max(depth, depth_of(each, known));
  return ++depth;
}

void run(const CUgraphNode_st& node, CUstream stream) {
  if (!node.is_enabled) return;
  if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) enqueue_copy(stream, node.copy, false);
  if (node.type == CU_GRAPH_NODE_TYPE_MEMSET) enqueue_fill(stream, node.fill);
  if (node.child != nullptr) replay(node.child, stream);
  if (node.step) node.step(stream);
}

}  // namespace

void release(CUuserObject object) {
  if (--object->users != 0) return;
  object->destroy(object->data);
  delete object;
  --now().resources;
}

CUgraph new_graph() { return lock(), &now().graphs.emplace_back(); }

CUgraphNode add_node(CUgraph graph, CUgraphNode_st node, const CUgraphNode* after, std::size_t count) {
  const lock held;
  if (graph->is_destroyed) violation("a node is added to a dead graph");
  node.graph = graph;
  node.after.assign(after, after + count);
  return &graph->nodes.emplace_back(std::move(node));
}

CUgraph clone(CUgraph graph) {
  const lock held;
  if (graph->is_destroyed) violation("a dead graph is used");
  CUgraph made = new_graph();
  std::map<CUgraphNode, CUgraphNode> clones;
  for (CUgraphNode_st& each : graph->nodes) {
    CUgraphNode added = clones[&each] = add_node(made, each, each.after.data(), each.after.size());
    added->origin = &each;
    if (each.child != nullptr) added->child = clone(each.child);
  }
  for (CUgraphNode_st& each : made->nodes) {
    for (CUgraphNode& earlier : each.after) earlier = clones.at(earlier);
  }
  made->objects = graph->objects;
  for (CUuserObject each : made->objects) ++each->users;
  return made;
}

CUgraphNode node_in(CUgraph runnable, CUgraphNode node) {
  const lock held;
  if (node->graph->is_destroyed) violation("a node of a dead graph is used");
  for (CUgraphNode_st& each : runnable->nodes) {
    if (each.origin == node) return &each;
    if (CUgraphNode inside = each.child != nullptr ? node_in(each.child, node) : nullptr) return inside;
  }
  return nullptr;
}

bool update(CUgraph runnable, CUgraph graph) {
  const lock held;
  const auto is_alike = [](const CUgraphNode_st& left, const CUgraphNode_st& right) {
    return left.type == right.type && left.after.size() == right.after.size();
  };
  if (!std::equal(graph->nodes.begin(), graph->nodes.end(), runnable->nodes.begin(), runnable->nodes.end(),
                  is_alike))
    return false;
  CUgraph fresh = clone(graph);
  auto old = runnable->nodes.begin();
  for (CUgraphNode_st& each : fresh->nodes) {
    each.origin = old->origin;
    each.is_enabled = old++->is_enabled;
  }
  std::swap(*runnable, *fresh);
  return drop(fresh), true;
}

void drop(CUgraph graph) {
  const lock held;
  if (std::exchange(graph->is_destroyed, true)) violation("a graph is destroyed twice");
  for (CUuserObject each : std::exchange(graph->objects, {})) release(each);
  for (const CUgraphNode_st& each : graph->nodes) {
    if (each.child != nullptr) drop(each.child);
  }
}

void destroy(CUgraph graph) {
  const lock held;
  finish_all();
  drop(graph);
}

void begin_capture(CUstream stream) {
  const lock held;
  real_stream(stream)->capture = new_graph();
  real_stream(stream)->frontier.clear();
}

CUgraph end_capture(CUstream stream) {
  const lock held;
  return std::exchange(real_stream(stream)->capture, nullptr);
}

// The latest node that can run goes first, so that a missing dependency shows.
void replay(CUgraph graph, CUstream stream) {
  const lock held;
  if (graph->is_destroyed) violation("a dead graph is launched");
  std::set<CUgraphNode> done;
  while (done.size() < graph->nodes.size()) {
    const auto next = std::find_if(graph->nodes.rbegin(), graph->nodes.rend(), [&](CUgraphNode_st& node) {
      return done.count(&node) == 0 && std::all_of(node.after.begin(), node.after.end(),
                                                   [&](CUgraphNode each) { return done.count(each) != 0; });
    });
    run(*next, real_stream(stream));
    done.insert(&*next);
  }
  for (CUuserObject each : graph->objects) {
    ++each->users;
    enqueue(real_stream(stream), {[each] { release(each); }, {}});
  }
}

bool suits_any_graph(CUgraph graph) { return graph->suits_any; }

int longest_chain(CUgraph graph) {
  std::map<CUgraphNode, int> known;
  int longest = 0;
  for (CUgraphNode_st& each : graph->nodes) longest = std::max(longest, depth_of(&each, known));
  return longest;
}

}  // namespace fake
