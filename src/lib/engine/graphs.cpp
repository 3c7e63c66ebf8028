// When a graph is instantiated, the library reads it to learn which sites the *runnable* will write. Each
// launch is then a write like any other: it takes the turn, waits for holds and leaves a fence.
//
// The copies may have changed by then. A plug-in that has come since gets the bytes from another site, behind
// the graph. The nodes that write one that has gone are disabled. That takes the nodes' handles, so a graph
// with such nodes is destroyed only with its last runnable.
#include "graphs.hpp"

#include "engine.hpp"
#include "nodes.hpp"
#include "value.hpp"
#include "write.hpp"

namespace CUCONST_LIB {

// As in CUDA, one thread uses it at a time.
struct runnable {
  struct missed_site {
    address target;
    address source;
    std::size_t size;
  };

  graph_handle graph = nullptr;  // that it was made from
  bool keeps_graph = false;
  vector<node_write> writes;

  // These follow from the writes.
  vector<target> targets;
  token_set tokens;
  vector<shared_ptr<gpu_context>> devices;  // of the targets
  std::uint64_t sites_version = 0;          // the sum of theirs, when `missed` was listed
  vector<missed_site> missed;
};

namespace {

// Calls visit(graph, nodes) for the graph, its children and the bodies of its conditional nodes.
void for_each_part(engine& engine, graph_handle graph, void* scatter_kernel,
                   callback<void, graph_handle, const vector<described_node>&> visit) {
  graph_editor& editor = editor_of(engine);
  vector<described_node> nodes;
  vector<graph_handle> parts;
  for (node_handle each : editor.nodes_of(graph)) {
    node_facts facts = editor.describe(each, scatter_kernel);
    if (facts.child != nullptr) parts.push_back(facts.child);
    if (!facts.targets.empty()) nodes.push_back({each, facts});
    if (!facts.is_conditional) continue;
    const std::lock_guard lock(engine.mutex);
    if (engine.bodies[each].owner != graph) continue;  // code without cuconst made it
    for (graph_handle body : engine.bodies[each].graphs) parts.push_back(body);
  }
  visit(graph, nodes);
  for (graph_handle each : parts) for_each_part(engine, each, scatter_kernel, visit);
}

// A node for a copy that has been unloaded since is aimed at the sink. Its address may be anyone's by now, so
// it is known by a twin.
void redirect_gone(engine& engine, const vector<described_node>& nodes) {
  // By the target that a gone copy's node would have: each twin, with the sink's target for its own.
  map<address, vector<described_node>> twins;
  for (const described_node& each : nodes) {
    const site_byte to = site_at(engine, each.facts.targets[0]);
    if (to.here == nullptr) continue;
    variable_state& here = *to.here;
    const turn mine(engine, here);
    for (const address gone : here.gone) {
      const auto is_back = [&](const site& now) { return now.start == gone; };
      if (any(here.sites, is_back)) continue;
      if (here.sink == 0) here.sink = here.device->allocate_for_good(here.size);
      twins[gone + to.offset].push_back(each).facts.targets[0] = here.sink + to.offset;
    }
  }
  for (const described_node& each : nodes) {
    for (const described_node& twin : twins[each.facts.targets[0]]) {
      if (!each.facts.writes_same_bytes_as(twin.facts)) continue;
      editor_of(engine).aim(each.node, twin.facts.targets[0], 0);
      break;
    }
  }
}

void* scatter_kernel_in_graphs(engine& engine, const cuconst_image* caller) {
  if (!engine.has_captured_scatter) return nullptr;
  return in_context(engine, current_context(engine, caller)).device()->scatter;
}

// Makes the graph right for the copies that exist now, and lists what it writes.
vector<node_write> mend_and_list(engine& engine, const cuconst_graph_call& asked) {
  for_each_part(engine, asked.graph, nullptr, [&](graph_handle part, const vector<described_node>& nodes) {
    redirect_gone(engine, nodes);
    complete_nodes(engine, part, nodes, asked.caller, asked.step == CUCONST_INSTANTIATE);
  });
  vector<node_write> writes;
  const auto list = [&](graph_handle, const vector<described_node>& nodes) {
    for (const auto& [node, facts] : nodes) {
      for (const address first : facts.targets) {
        // A batch writes neighbouring variables with one node.
        for (std::size_t done = 0; done < facts.span; done += writes.back().written.part.size()) {
          const site_byte to = site_at(engine, first + done);
          // What only catches up writes nothing new, and runs only while its own plug-in's kernel can.
          if (to.here == nullptr || is_between_sites(engine, facts, to)) break;
          writes.push_back(
              {node, {to.here, {to.offset, std::min(to.offset + facts.span - done, to.size)}}, to});
        }
      }
    }
  };
  for_each_part(engine, asked.graph, scatter_kernel_in_graphs(engine, asked.caller), list);
  return writes;
}

shared_ptr<runnable> find_runnable(engine& engine, runnable_handle handle) {
  const std::lock_guard lock(engine.mutex);
  const auto found = engine.runnables.find(handle);
  return found != engine.runnables.end() ? found->second : nullptr;
}

// Works out the rest from the writes.
void remember(engine& engine, runnable_handle handle, const shared_ptr<runnable>& made) {
  map<variable_state*, range> parts;
  bool writes_plugin = false;
  for (const node_write& each : made->writes) {
    variable_state& here = *each.written.here;
    include(parts, each.written);
    const turn mine(engine, here);
    made->tokens.insert(note_graph_write(here, each.written.part));
    const found_copy* const copy = found_with_id(here, each.site.copy_id);
    writes_plugin |=
        each.node != nullptr && each.site.copy_id != 0 && (copy == nullptr || !copy->is_permanent);
  }
  made->targets.clear();
  made->devices.clear();
  made->sites_version = 0;
  for (const auto& [here, part] : parts) made->targets.push_back({here, part});

  const std::lock_guard lock(engine.mutex);
  for (const target& each : made->targets) made->devices.push_back(each.here->owner.device);
  if (writes_plugin && !std::exchange(made->keeps_graph, true)) ++engine.kept_graphs[made->graph].users;
  engine.runnables[handle] = made;
  engine.has_graph_writes = true;
}

void forget(engine& engine, runnable_handle handle) {
  const shared_ptr<runnable> gone = find_runnable(engine, handle);
  if (gone == nullptr) return;
  {
    const std::lock_guard lock(engine.mutex);
    engine.runnables.erase(handle);
    if (!gone->keeps_graph) return;
    const engine::kept_graph kept = engine.kept_graphs[gone->graph];
    if (--engine.kept_graphs[gone->graph].users != 0) return;
    engine.kept_graphs.erase(gone->graph);
    if (!kept.is_destroyed) return;
  }
  editor_of(engine).destroy(gone->graph);
}

// An update leaves a runnable with the handles of its first graph, so they stay good only if each node writes
// the same site as before.
void take_update(engine& engine, runnable_handle handle, vector<node_write> writes, bool is_whole,
                 const cuconst_image* caller) {
  shared_ptr<runnable> known = find_runnable(engine, handle);
  if (known == nullptr && writes.empty()) return;
  if (known == nullptr) known.reset(new runnable());
  const auto is_same = [](const node_write& left, const node_write& right) {
    return left.site.start == right.site.start && left.site.copy_id == right.site.copy_id;
  };
  const bool matches =
      std::equal(writes.begin(), writes.end(), known->writes.begin(), known->writes.end(), is_same);
  for (std::size_t i = 0; i < writes.size(); ++i) {
    writes[i].node = matches ? known->writes[i].node : nullptr;
    if (!matches) keep_plugins_for_graph(engine, writes[i].written.here->shared, caller);
  }
  for (const node_write& each : known->writes) {
    if (!is_whole && !matches) writes.push_back(each);
    if (is_whole && each.is_off) editor_of(engine).enable(handle, each.node, true);
  }
  known->writes = std::move(writes);
  remember(engine, handle, known);
}

// A write has a node for each copy, so a graph that is made again after copies came or went has another
// shape.
void explain_refused_update(engine& engine, runnable_handle handle, const vector<node_write>& writes) {
  const shared_ptr<runnable> known = find_runnable(engine, handle);
  if (known == nullptr) return;
  map<variable_state*, word_map> sites[2];
  for (const node_write& each : known->writes) sites[0][each.written.here][each.site.start] = 1;
  for (const node_write& each : writes) sites[1][each.written.here][each.site.start] = 1;
  for (const auto& [here, now] : sites[1]) {
    if (sites[0].count(here) == 0 || sites[0][here].size() == now.size()) continue;
    warn_once(
        "update " + here->shared.title,
        "cannot update a graph that writes " + here->shared.title +
            ", because a plug-in or module has come or gone since it was instantiated; instantiate it again");
  }
}

int instantiate(engine& engine, const cuconst_graph_call& asked) {
  // A plug-in that leaves meanwhile could have its node neither redirected nor listed.
  vector<node_write> writes;
  for (std::uint64_t epoch = 0; epoch != engine.epoch;) {
    epoch = engine.epoch;
    writes = mend_and_list(engine, asked);
  }
  if (const int status = asked.call->make(asked.call, nullptr, nullptr, nullptr)) {
    if (asked.step == CUCONST_UPDATE) explain_refused_update(engine, *asked.runnable, writes);
    return status;
  }
  if (asked.step != CUCONST_INSTANTIATE) {
    take_update(engine, *asked.runnable, std::move(writes), asked.step == CUCONST_UPDATE, asked.caller);
    return 0;
  }
  forget(engine, *asked.runnable);  // an earlier one with this handle may have been destroyed unseen
  if (writes.empty()) return 0;
  const shared_ptr made(new runnable());
  made->graph = asked.graph;
  made->writes = std::move(writes);
  remember(engine, *asked.runnable, made);
  return 0;
}

int change(engine& engine, const cuconst_graph_call& asked) {
  vector<node_handle> changed;
  vector<node_write> writes;
  const int status = change_node(engine, asked, changed, writes);
  if (status != 0 || asked.runnable == nullptr || changed.empty()) return status;
  shared_ptr<runnable> known = find_runnable(engine, *asked.runnable);
  if (known == nullptr && writes.empty()) return 0;
  if (known == nullptr) {
    known.reset(new runnable());
    // Its graph is not known, so that cannot be kept.
    keep_plugins_for_graph(engine, writes[0].written.here->shared, asked.caller);
    for (node_write& each : writes) each.node = nullptr;
  }
  // A twin that is no longer needed has been disabled, and an update must undo that.
  number_set in_use{number(*asked.node)};
  for (const node_write& each : writes) in_use.insert(number(each.node));
  for (const node_write& each : known->writes) {
    const bool is_changed = has(changed, each.node);
    if (!is_changed || in_use.count(number(each.node)) == 0) writes.push_back(each).is_off |= is_changed;
  }
  known->writes = std::move(writes);
  remember(engine, *asked.runnable, known);
  return 0;
}

// The twins that are in use follow the program's node.
void follow_enabling(engine& engine, runnable_handle handle, node_handle node) {
  const shared_ptr<runnable> known = find_runnable(engine, handle);
  graph_editor& editor = editor_of(engine);
  const bool is_enabled = editor.is_enabled(handle, node);
  for (node_handle twin : twins_with(engine, node)) {
    const auto is_in_use = [&](const node_write& each) {
      return (each.node == twin || each.node == nullptr) && !each.is_off;
    };
    if (twin != node && (known == nullptr || any(known->writes, is_in_use)))
      editor.enable(handle, twin, is_enabled);
  }
}

// Needs the mutex.
void forget_bodies(engine& engine, graph_handle owner) {
  vector<graph_handle> gone{owner};
  for (std::size_t i = 0; i < gone.size(); ++i) {
    for (auto each = engine.bodies.begin(); each != engine.bodies.end();) {
      const bool is_its_own = each->second.owner == gone[i];
      for (std::size_t j = 0; is_its_own && j < each->second.graphs.size(); ++j)
        gone.push_back(each->second.graphs[j]);
      each = is_its_own ? engine.bodies.erase(each) : ++each;
    }
  }
}

void forget_bodies_of(engine& engine, node_handle node) {
  const std::lock_guard lock(engine.mutex);
  engine.bodies.erase(node);
}

int destroy_graph(engine& engine, const cuconst_graph_call& asked) {
  {
    const std::lock_guard lock(engine.mutex);
    forget_bodies(engine, asked.graph);
    const auto kept = engine.kept_graphs.find(asked.graph);
    if (kept != engine.kept_graphs.end()) return kept->second.is_destroyed = true, 0;
  }
  return asked.call->make(asked.call, nullptr, nullptr, nullptr);
}

void list_missed(const variable_state& here, const range& part, word_map& counts, runnable& known) {
  address source = here.spare;  // where kernels cannot have changed the bytes
  for (const site& each : here.sites) source = counts[each.start] > counts[source] ? each.start : source;
  for (const site& each : here.sites) {
    if (counts[each.start] == 0)
      known.missed.push_back({each.start + part.first, source + part.first, part.size()});
  }
}

bool stays_loaded(engine& engine, std::uint64_t copy_id) {
  const std::lock_guard lock(engine.mutex);
  return engine.kept_copies.count(copy_id) != 0;
}

// Disables the nodes whose copies have gone, and lists the sites that none writes. Needs the turn.
void follow_sites(engine& engine, runnable_handle handle, runnable& known) {
  std::uint64_t version = 0;
  for (const target& each : known.targets) version += each.here->sites_version;
  if (version == known.sites_version) return;
  // How often each site gets each part: by the variable, the part's first byte and its end.
  map<variable_state*, map<std::size_t, map<std::size_t, word_map>>> counts;
  for (node_write& each : known.writes) {
    const auto [here, part] = each.written;
    const bool is_gone =
        !each.is_off && each.site.copy_id != 0 && found_with_id(*here, each.site.copy_id) == nullptr;
    if (is_gone && !stays_loaded(engine, each.site.copy_id)) {
      if (each.node == nullptr)
        fail_because("it writes a plug-in that has been unloaded", code::illegal_state);
      editor_of(engine).enable(handle, each.node, false);
      each.is_off = true;
    }
    if (!each.is_off) ++counts[here][part.first][part.end][each.site.start];
  }
  known.missed.clear();
  for (const auto& [here, by_first] : counts) {
    for (const auto& [first, by_end] : by_first) {
      for (auto& [end, by_site] : by_end) list_missed(*here, {first, end}, by_site, known);
    }
  }
  known.sites_version = version;
}

}  // namespace

int launch_runnable(engine& engine, runnable_handle handle, const cuconst_route& path, callback<int> launch) {
  const shared_ptr<runnable> known = find_runnable(engine, handle);
  if (known == nullptr || known->targets.empty()) return launch();
  try {
    const in_context inside(engine, path);
    const lane stream(engine.driver(), inside, path.stream, false);
    for (const auto& each : known->devices) {
      if (each->has_ended || stream.is_captured()) return launch();  // which CUDA refuses
      if (each->is_given_back) return code::exiting;
    }
    const turn mine(engine, known->targets.data(), known->targets.size(), {reach::in_use, path.caller},
                    path.stream);
    follow_sites(engine, handle, *known);
    for (const target& each : known->targets) order_before_write(engine, each, stream, write_kind::graph);
    if (const int status = launch()) return status;
    for (const auto& [target, source, size] : known->missed)
      engine.driver().copy(target, source, size, gpu::direction::any, stream.handle);
    for (const target& each : known->targets) {
      each.here->has_seen_replay = true;
      order_after_write(each, stream, write_kind::graph);
    }
    return 0;
  } catch (const failure& cause) {
    rethrow_as("launch a graph that writes " +
                   (cause.title != nullptr ? *cause.title : known->targets[0].here->shared.title),
               cause);
  }
}

int follow_graph_call(engine& engine, const cuconst_graph_call& asked) {
  const auto pass_on = [&] {
    return asked.call != nullptr ? asked.call->make(asked.call, nullptr, nullptr, nullptr) : 0;
  };
  const bool names_a_site = own_shortcuts.may_be_in_site(number(asked.to.address)) ||
                            own_shortcuts.may_be_in_site(number(asked.from.address));
  switch (asked.step) {
    case CUCONST_CAPTURE_BEGUN:
      engine.sees_graphs = true;
      return 0;
    case CUCONST_ADD_NODE:
      return names_a_site ? add_node(engine, asked) : pass_on();
    case CUCONST_CHANGE_NODE:
      return names_a_site || engine.has_graph_writes ? change(engine, asked) : pass_on();
    case CUCONST_REMOVE_NODE:
      forget_bodies_of(engine, *asked.node);
      return engine.has_graph_writes ? remove_node(engine, asked) : pass_on();
    case CUCONST_NODE_ENABLED:
      if (engine.has_graph_writes) follow_enabling(engine, *asked.runnable, *asked.node);
      return 0;
    case CUCONST_EDGE_ADDED:
    case CUCONST_EDGE_REMOVED:
      if (engine.has_graph_writes)
        follow_edge(engine, asked.graph, asked.other, *asked.node, asked.step == CUCONST_EDGE_ADDED);
      return 0;
    case CUCONST_BODY_ADDED: {
      const std::lock_guard lock(engine.mutex);
      engine.bodies[*asked.node].owner = asked.graph;
      engine.bodies[*asked.node].graphs.push_back(asked.other);
      return 0;
    }
    case CUCONST_INSTANTIATE:
    case CUCONST_UPDATE:
    case CUCONST_UPDATE_CHILD:
      return engine.opened != nullptr ? instantiate(engine, asked) : pass_on();
    case CUCONST_DESTROY_GRAPH:
      return destroy_graph(engine, asked);
    case CUCONST_DESTROY_RUNNABLE:
      forget(engine, *asked.runnable);
      return pass_on();
  }
  return pass_on();
}

}  // namespace CUCONST_LIB
