// A node that writes one copy gets a *twin* for each other site: the same copy or memset with another target.
// They stand in a chain in front of the program's node, which keeps its own edges:
//
//   earlier nodes --- twin --- twin --- the program's node --- later nodes
//                 \____________________/
//
// A captured call leaves such a chain too. Graphs are cloned and nested without the library's knowledge, so
// it keeps no list of twins, and knows them by what they do: neighbours that write the same bytes to the same
// place in different copies.
#include "nodes.hpp"

#include "changes.hpp"
#include "value.hpp"
#include "write.hpp"

namespace CUCONST_LIB {
namespace {

site_byte target_of(engine& engine, const node_facts& facts) {
  return facts.targets.size() == 1 && !facts.is_kernel ? site_at(engine, facts.targets[0]) : site_byte{};
}

range part_at(const site_byte& first, std::size_t span) {
  return {first.offset, first.offset + std::min(span, first.size - first.offset)};
}

[[noreturn]] void refuse_change(const variable_state& here, const char* cause) {
  fail_with("cannot change this node for " + here.shared.title + ", because " + cause +
                "; make the graph again, and instantiate that or update the executable graph from it",
            code::not_supported);
}

// A read must first find the copy that kernels changed, so that work goes in front of it as a child graph.
void add_choice(engine& engine, graph_handle graph, node_handle node, const site_byte& from, std::size_t span,
                const cuconst_image* caller) {
  variable_state& here = *from.here;
  context_handle handle = nullptr;
  {
    const turn mine(engine, here, {reach::everything, caller});
    if (!copies_may_differ(here)) return;
    handle = here.device->handle;
  }
  graph_editor& editor = editor_of(engine);
  engine.has_graph_writes = true;
  const in_context inside(engine, handle);
  const temporary_stream stream(engine.driver(), handle);
  editor.begin_part(stream.handle());
  address view = 0;
  try {
    const lane captured(engine.driver(), inside, stream.handle(), false);
    view = queue_choice(engine, {&here, part_at(from, span)}, from.start, captured, caller);
  } catch (const failure&) {
    editor.remove(editor.end_part(stream.handle(), graph, {}));
    throw;
  }
  editor.connect(graph, editor.end_part(stream.handle(), graph, editor.before(node)), node, true);
  editor.aim(node, 0, view + from.offset);
}

// That child graph, or null. It is known by its filling the view that the node reads.
node_handle choice_of(engine& engine, node_handle node) {
  graph_editor& editor = editor_of(engine);
  const address source = editor.describe(node, nullptr).source;
  for (node_handle earlier : source != 0 ? editor.before(node) : vector<node_handle>()) {
    graph_handle child = editor.describe(earlier, nullptr).child;
    for (node_handle each : child != nullptr ? editor.nodes_of(child) : vector<node_handle>()) {
      const node_facts facts = editor.describe(each, nullptr);
      if (engine.storage.has(facts.source) && facts.targets[0] == source) return earlier;
    }
  }
  return nullptr;
}

// In front of the node, for each site that is not among the `targets` of the same write.
void add_twins(engine& engine, graph_handle graph, node_handle node, const site_byte& to,
               const number_set& targets, const cuconst_image* caller) {
  variable_state& here = *to.here;
  graph_editor& editor = editor_of(engine);
  engine.has_graph_writes = true;
  const turn mine(engine, here, {reach::everything, caller});
  provide_spare(engine, here);
  node_handle last = nullptr;
  for (const site& each : here.sites) {
    if (targets.count(each.start + to.offset) != 0) continue;
    last = editor.add_like(graph, node, each.start + to.offset,
                           last != nullptr ? vector<node_handle>{last} : editor.before(node),
                           here.device->handle);
  }
  if (last != nullptr) editor.connect(graph, last, node, true);
}

bool can_edit_graphs(engine& engine) { return os::sees_launches && engine.driver().graphs() != nullptr; }

// Without an editor, only a node that needs no twin can be right.
int set_plain_node(engine& engine, const cuconst_graph_call& asked) {
  for (const cuconst_end* end : {&asked.to, &asked.from}) {
    const site_byte named = site_at(engine, number(end->address));
    if (named.here == nullptr) continue;
    variable_state& here = *named.here;
    const turn mine(engine, here);
    if (here.has_several_copies() && (end == &asked.to || here.kernels_may_write)) {
      fail_with("cannot put " + here.shared.title +
                    " in a graph node by hand on this platform, because the node would reach one copy; "
                    "capture the copy instead",
                code::not_supported);
    }
    if (end == &asked.to) here.endless_graphs.insert(note_graph_write(here, part_at(named, end->span)));
  }
  return asked.call->make(asked.call, nullptr, nullptr, nullptr);
}

// The source for a node of a runnable, to which no choice can be added any more.
const void* source_in_runnable(engine& engine, const cuconst_end& from, const node_facts& before) {
  const site_byte named = site_at(engine, number(from.address));
  if (named.here == nullptr) return nullptr;
  const turn mine(engine, *named.here);
  if (!copies_may_differ(*named.here)) return nullptr;
  if (before.source != named.here->view + named.offset ||
      part_at(named, from.span).size() > before.source_span)
    refuse_change(*named.here, "it would read other bytes of it than before");
  return reinterpret_cast<const void*>(before.source);
}

// The sites other than the one that is named. Those that the nodes wrote before come first.
vector<known_address> other_sites(engine& engine, const site_byte& to, const number_set& earlier,
                                  const cuconst_image* caller) {
  if (to.here == nullptr) return {};
  variable_state& here = *to.here;
  const turn mine(engine, here, {reach::everything, caller});
  provide_spare(engine, here);
  word_map copy_ids;
  for (const found_copy& each : here.copies) copy_ids[each.where.start] = each.id;
  vector<known_address> others;
  for (const bool was_written : {true, false}) {
    for (const site& each : here.sites) {
      if (each.start != to.start && (earlier.count(each.start) != 0) == was_written)
        others.push_back({each.start, &here, copy_ids[each.start], 0});
    }
  }
  return others;
}

// Twins that were added by hand can go without a trace, since the program's node has its own edges.
bool can_lose_twins(graph_editor& editor, const vector<node_handle>& chain, node_handle node) {
  const vector<node_handle> own = editor.before(node);
  const vector<node_handle> first = editor.before(chain.front());
  return node == chain.back() && !any(first, [&](node_handle each) { return !has(own, each); });
}

}  // namespace

graph_editor& editor_of(engine& engine) {
  if (!can_edit_graphs(engine))
    fail_because("cuconst cannot change a graph on this platform", code::not_supported);
  return *engine.driver().graphs();
}

bool is_between_sites(engine& engine, const node_facts& facts, const site_byte& to) {
  const site_byte from = site_at(engine, facts.source);
  return to.here != nullptr && from.here == to.here && from.offset == to.offset;
}

vector<node_handle> twins_with(engine& engine, node_handle node) {
  graph_editor& editor = editor_of(engine);
  const node_facts facts = editor.describe(node, nullptr);
  const site_byte to = target_of(engine, facts);
  vector<node_handle> chain{node};
  if (to.here == nullptr) return chain;
  if (engine.storage.has(facts.source))
    refuse_change(*to.here, "it is one of many that a captured write has become");

  number_set targets_left;
  address sink = 0;
  {
    const turn mine(engine, *to.here);
    sink = to.here->sink + to.offset;
    for (const site& each : to.here->sites) targets_left.insert(each.start + to.offset);
    for (const address each : to.here->gone) targets_left.insert(each + to.offset);
  }
  targets_left.erase(facts.targets[0]);
  const auto twin_among = [&](const vector<node_handle>& neighbours) -> node_handle {
    for (node_handle each : neighbours) {
      const node_facts theirs = editor.describe(each, nullptr);
      if (theirs.targets.size() == 1 && theirs.writes_same_bytes_as(facts) &&
          (theirs.targets[0] == sink || targets_left.erase(theirs.targets[0])))
        return each;
    }
    return nullptr;
  };
  while (node_handle next = twin_among(editor.before(chain.front()))) chain.insert(chain.begin(), next);
  while (node_handle next = targets_left.empty() ? nullptr : twin_among(editor.after(chain.back())))
    chain.push_back(next);
  return chain;
}

void complete_nodes(engine& engine, graph_handle graph, const vector<described_node>& nodes,
                    const cuconst_image* caller, bool may_grow) {
  graph_editor& editor = editor_of(engine);
  // The nodes of a captured value are side by side, and nothing else has its source.
  map<address, vector<node_handle>> of_values;
  for (const auto& [node, facts] : nodes) {
    if (engine.storage.has(facts.source)) of_values[facts.source].push_back(node);
  }
  number_set done;
  for (const auto& [node, facts] : nodes) {
    const site_byte to = target_of(engine, facts);
    const site_byte from = site_at(engine, facts.source);
    if (engine.storage.has(facts.targets[0]) || is_between_sites(engine, facts, to)) continue;
    const bool is_new_write =
        to.here != nullptr && done.count(number(node)) == 0 && to.offset + facts.span <= to.size;
    vector<node_handle> write;
    if (is_new_write)
      write = of_values.count(facts.source) != 0 ? of_values[facts.source] : twins_with(engine, node);
    if (from.here != nullptr) add_choice(engine, graph, node, from, facts.source_span, caller);
    for (node_handle each : write) done.insert(number(each));
    if (write.empty() || (write.size() > 1 && !may_grow)) continue;
    number_set targets;
    for (node_handle each : write) targets.insert(editor.describe(each, nullptr).targets[0]);
    add_twins(engine, graph, write.front(), to, targets, caller);
  }
}

int add_node(engine& engine, const cuconst_graph_call& asked) {
  if (!can_edit_graphs(engine)) return set_plain_node(engine, asked);
  graph_editor& editor = editor_of(engine);
  if (const int status = asked.call->make(asked.call, nullptr, nullptr, nullptr)) return status;
  engine.sees_graphs = true;
  try {
    const node_facts facts = editor.describe(*asked.node, nullptr);
    // A read gets its choice when the graph is instantiated. It is then always the node's last edge, and an
    // update pairs nodes by the order of their edges.
    const site_byte to = target_of(engine, facts);
    if (to.here == nullptr || is_between_sites(engine, facts, to)) return 0;
    {
      // This comes first, because a copy that leaves is remembered only for graphs that are noted.
      const turn mine(engine, *to.here, {reach::everything, asked.caller});
      provide_spare(engine, *to.here);
      engine.storage.keep(to.here->device, asked.graph,
                          {note_graph_write(*to.here, part_at(to, facts.span))});
    }
    add_twins(engine, asked.graph, *asked.node, to, {facts.targets[0]}, asked.caller);
  } catch (failure& cause) {
    editor.remove(*asked.node);
    throw failure{"cannot add this node: " + cause.message, code::illegal_state, true};
  }
  return 0;
}

int change_node(engine& engine, const cuconst_graph_call& asked, vector<node_handle>& changed,
                vector<node_write>& writes) {
  if (!can_edit_graphs(engine)) return set_plain_node(engine, asked);
  graph_editor& editor = editor_of(engine);
  node_handle node = *asked.node;
  runnable_handle runnable = asked.runnable != nullptr ? *asked.runnable : nullptr;
  const node_facts before = editor.describe(node, nullptr);
  const site_byte old = target_of(engine, before);
  const site_byte to = site_at(engine, number(asked.to.address));
  changed = twins_with(engine, node);

  vector<node_handle> twins;
  number_set earlier;
  for (node_handle each : changed) {
    if (each != node) twins.push_back(each);
    if (old.here != nullptr) earlier.insert(editor.describe(each, nullptr).targets[0] - old.offset);
  }
  const vector<known_address> others = other_sites(engine, to, earlier, asked.caller);
  // Copies that came after the graph are written after each launch, as before.
  const bool lacks_twins = others.size() > twins.size() && to.here != old.here;
  if (runnable != nullptr && lacks_twins)
    refuse_change(*to.here, "it has more copies than what the node wrote before");
  const bool starts_afresh =
      runnable == nullptr && !twins.empty() && (lacks_twins || others.size() < twins.size());
  if (starts_afresh && !can_lose_twins(editor, changed, node))
    refuse_change(*old.here, "it is one of many that a captured write has become");

  const void* const source = runnable != nullptr ? source_in_runnable(engine, asked.from, before) : nullptr;
  node_handle choice = runnable == nullptr ? choice_of(engine, node) : nullptr;
  if (const int status = asked.call->make(asked.call, node, nullptr, source)) return status;
  // A read gets a new one when the graph is instantiated.
  if (choice != nullptr && choice_of(engine, node) == nullptr) editor.remove(choice);
  const target written{to.here, part_at(to, asked.to.span)};
  if (to.here != nullptr) writes.push_back({node, written, to});
  for (std::size_t i = 0; i < twins.size(); ++i) {
    const bool is_used = i < others.size() && !starts_afresh;
    if (is_used) {
      const auto* const target = reinterpret_cast<const void*>(others[i].start + to.offset);
      if (const int status = asked.call->make(asked.call, twins[i], target, source)) return status;
      writes.push_back({twins[i], written, others[i]});
    }
    if (runnable != nullptr) editor.enable(runnable, twins[i], is_used && editor.is_enabled(runnable, node));
    if (starts_afresh) editor.remove(twins[i]);  // the node gets new ones when the graph is instantiated
  }
  return 0;
}

int remove_node(engine& engine, const cuconst_graph_call& asked) {
  vector<node_handle> chain = twins_with(engine, *asked.node);
  if (node_handle choice = choice_of(engine, *asked.node)) chain.push_back(choice);
  if (const int status = asked.call->make(asked.call, nullptr, nullptr, nullptr)) return status;
  for (node_handle each : chain) {
    if (each != *asked.node) editor_of(engine).remove(each);
  }
  return 0;
}

// An edge to a node must lead to the first of its twins and to its choice too, and one from a node must come
// from the last twin.
void follow_edge(engine& engine, graph_handle graph, node_handle from, node_handle to, bool is_added) {
  graph_editor& editor = editor_of(engine);
  const auto chain_of = [&](node_handle node) {
    const bool is_captured_value = engine.storage.has(editor.describe(node, nullptr).source);
    return is_captured_value ? vector<node_handle>{node} : twins_with(engine, node);
  };
  const vector<node_handle> later = chain_of(to);
  node_handle last = chain_of(from).back();
  if (has(later, from)) return;
  for (node_handle first : {later.front(), choice_of(engine, to)}) {
    if (first != nullptr && first != from && has(editor.before(first), last) != is_added)
      editor.connect(graph, last, first, is_added);
  }
}

}  // namespace CUCONST_LIB
