// Reading and changing the graphs that a program has made. A *runnable* is an executable graph.
#pragma once

#include "gpu.hpp"

namespace CUCONST_LIB {

using node_handle = void*;
using runnable_handle = void*;

struct node_facts {
  // What it writes, if it is a copy or a memset, which have one target, or the scatter kernel.
  vector<address> targets;
  std::size_t span = 0;  // from the first byte that it writes to the last
  address source = 0;    // 0 for a memset or an array
  std::size_t source_span = 0;
  std::uint64_t pattern = 0;  // a memset's value, or the array
  bool is_kernel = false;
  bool is_conditional = false;
  graph_handle child = nullptr;

  bool writes_same_bytes_as(const node_facts& other) const {
    return span == other.span && source == other.source && pattern == other.pattern;
  }
};

class graph_editor {
 public:
  virtual ~graph_editor() = default;

  virtual vector<node_handle> nodes_of(graph_handle graph) = 0;
  virtual vector<node_handle> before(node_handle node) = 0;
  virtual vector<node_handle> after(node_handle node) = 0;
  // A kernel node is looked into only if the scatter kernel is given.
  virtual node_facts describe(node_handle node, void* scatter_kernel) = 0;

  // Adds a node like this copy or memset, but with another target.
  virtual node_handle add_like(graph_handle graph, node_handle model, address target,
                               const vector<node_handle>& earlier, context_handle context) = 0;
  // Adds, as one node, what is queued on the stream between these two calls.
  virtual void begin_part(stream_handle stream) = 0;
  virtual node_handle end_part(stream_handle stream, graph_handle graph,
                               const vector<node_handle>& earlier) = 0;
  // Changes the target or the source, where that is not 0.
  virtual void aim(node_handle node, address target, address source) = 0;
  virtual void connect(graph_handle graph, node_handle from, node_handle to, bool is_connected) = 0;
  virtual void remove(node_handle node) = 0;
  virtual void destroy(graph_handle graph) = 0;

  virtual bool is_enabled(runnable_handle runnable, node_handle node) = 0;
  virtual void enable(runnable_handle runnable, node_handle node, bool is_enabled) = 0;
};

}  // namespace CUCONST_LIB
