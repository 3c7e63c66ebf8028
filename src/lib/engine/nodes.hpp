// Copies and memsets that the program puts in a graph by hand, or changes there. nodes.cpp explains how.
#pragma once

#include "order.hpp"

namespace CUCONST_LIB {

// A node that writes a site.
struct node_write {
  node_handle node;  // null where it could not be changed
  target written;
  known_address site;
  bool is_off = false;  // it is disabled, as its copy has been unloaded or it is a twin too many
};

// Throws a failure where the library cannot follow graphs.
graph_editor& editor_of(engine& engine);

// Whether it only copies a variable's bytes from one site to another, as launch.cpp's catching up does.
bool is_between_sites(engine& engine, const node_facts& facts, const site_byte& to);

struct described_node {
  node_handle node;
  node_facts facts;
};

// Gives the graph's copies and memsets the nodes that they need. A write that has several gets more only if
// the graph `may_grow`, which would keep it from updating a runnable.
void complete_nodes(engine& engine, graph_handle graph, const vector<described_node>& nodes,
                    const cuconst_image* caller, bool may_grow);

// The nodes that are one write together with this one, in their order.
vector<node_handle> twins_with(engine& engine, node_handle node);

// These two return the status of the program's call. The second also gives the nodes that it changed, and
// what they write now.
int add_node(engine& engine, const cuconst_graph_call& asked);
int change_node(engine& engine, const cuconst_graph_call& asked, vector<node_handle>& changed,
                vector<node_write>& writes);
int remove_node(engine& engine, const cuconst_graph_call& asked);
void follow_edge(engine& engine, graph_handle graph, node_handle from, node_handle to, bool is_added);

}  // namespace CUCONST_LIB
