// A CUDA graph is work that is recorded once and replayed many times. This keeps the work of each node, and
// the edges between them. The nodes of a clone, of a child graph and of a conditional's body are made inside
// the driver and are not known here; callers learn when they name one, and the graphs that may hold it are
// distrusted.
#pragma once

#include <unordered_map>

#include "tool/observer/schedule.hpp"

namespace cuconst::tool::observer {

class graphs {
 public:
  struct replay {
    std::vector<step> steps;
    std::vector<stream> branches;  // the lanes after the first
    clock end;                     // of its last launch
  };

  void create(handle graph) { graphs_[graph] = {}; }
  void clone(handle graph, handle original);
  void destroy(handle graph);
  void add_node(handle graph, handle node);
  // A new node comes after these and no others. Until this is known, its graph counts as one chain.
  void place_node(handle node, const handle* earlier, std::size_t count);
  void add_edge(handle graph, handle from, handle to);
  void remove_edge(handle from, handle to);
  void replace_by(handle graph, const work& what);

  // These return false if they do not know the node.
  bool extend_node(handle node, const work_list& what);
  bool change_node(handle node, const work_list& what);
  bool change_node_of_executable(handle executable, handle node, const work_list& what);

  // All that a graph does, as the work of a child node.
  work_list work_of_child(handle graph) const;
  void note_child(handle node);

  void instantiate(handle executable, handle graph);
  void update(handle executable, handle graph);
  void enable_node(handle executable, handle node, bool enabled);
  void destroy_executable(handle executable) { executables_.erase(executable); }

  replay& replay_of(handle executable);

 private:
  struct node_record {
    handle id;
    work_list what = {};
    bool enabled = true;
    bool is_placed = false;
    std::vector<std::size_t> after = {};
  };
  struct graph_record {
    std::vector<node_record> nodes;
    bool has_hidden_nodes = false;
    bool has_unknown_edges = false;
    bool distrusted = false;
  };
  struct executable_record {
    graph_record graph;
    graphs::replay replay = {};
    bool is_scheduled = false;
  };
  struct node_place {
    handle graph;
    std::size_t index;
  };

  graph_record snapshot_of(handle graph) const;
  static std::vector<step> steps_of(const graph_record& graph);
  node_record* find_node(handle node);
  node_record* node_to_change(handle executable, handle node);

  std::unordered_map<handle, graph_record> graphs_;
  std::unordered_map<handle, node_place> nodes_;
  std::unordered_map<handle, executable_record> executables_;
  bool hidden_node_changed_ = false;
};

}  // namespace cuconst::tool::observer
