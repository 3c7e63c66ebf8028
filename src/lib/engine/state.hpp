// What the engine keeps, and what guards it.
//
// The engine's mutex guards the registry and the engine's own tables. It is never held during a call to the
// GPU or to the dynamic loader, since either may wait for a long time. All that concerns one variable in one
// context is guarded by its *turn*, a mutex of its own, which keeps out only the threads that want the same,
// and keeps its modules loaded. A turn is taken before the engine's mutex. Whoever has one lets go of it
// before waiting for a stream of the program's, and opens no library, because plug-ins leave under the
// loader's lock and need turns to do so.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

#include "../gpu/graph_editor.hpp"
#include "../registry/registry.hpp"
#include "../send/graph_storage.hpp"
#include "../send/sender.hpp"
#include "gate.hpp"

namespace CUCONST_LIB {

using bytes = std::vector<std::byte>;
using engine_lock = std::unique_lock<std::mutex>;

// Each token once.
struct token_set : map<void*, token> {
  void insert(const token& added) { (*this)[added.get()] = added; }
};

struct context;
struct hold;
struct runnable;

// A copy whose runtime has given its address in a context.
struct found_copy {
  std::uint64_t id = 0;
  std::uint64_t order = 0;  // how many were found before it
  const void* placeholder = nullptr;
  const cuconst_image* stub = nullptr;
  shared_ptr<attached_module> module;  // if it is an attached one's
  bool is_permanent = false;
  site where;  // its start is 0 if its file has no code for this card

  bool may_have_run = false;  // its kernels
  bool has_initial = false;
  bytes initial;  // what it had before they did; empty if that is all zeros
};

// Where a variable's value is. value.cpp explains it. Only `written` is forgotten in a reset.
struct value_record {
  bytes on_host;        // empty until it is needed
  range_set known;      // written at any time
  range_set written;    // written since the last reset
  range_set on_device;  // of those, what the host does not have
  range_set lost;       // what only the device had when it was reset
};

// The graphs that write a variable and were made while it had the same copies.
struct graph_era {
  std::uint64_t found_before = 0;  // they lack every copy whose `order` is not below this
  token lent;
  range_set written;

  bool is_alive() const { return lent.use_count() > 1; }
};

// Within one capture, the replayed record of `graph_event` is not seen, so its branches have an event of
// their own.
struct captured_end {
  std::uint64_t capture = 0;
  event_handle event = nullptr;
  token lent;  // the entry can be used again once that graph is gone
  bool is_recorded = false;
};

// What a reset ends, of a variable in a context.
struct device_state {
  shared_ptr<gpu_context> device;
  std::uint64_t revision = 0;       // of the variable, when the copies were last listed
  vector<found_copy> copies;        // in the order of their ids
  std::uint64_t found_so_far = 0;   // the `order` of the next
  std::size_t unfound = 0;          // active copies that are not among them
  vector<site> sites;               // what a write goes to: each address once, and the spare last
  std::uint64_t sites_version = 0;  // changes with them
  vector<address> gone;             // sites that were unloaded while a graph wrote to them
  address spare = 0;
  std::uint64_t spare_order = 0;
  address view = 0;  // where a queued read puts the bytes that it chose
  address sink = 0;  // what a graph writes in place of a site that has gone

  // order.cpp explains these.
  fence_set fences;
  bool was_held = false;
  stream_handle unended_hold = nullptr;  // its stream
  event_handle graph_event = nullptr;
  vector<captured_end> captured_ends;

  vector<graph_era> graphs;
  token_set endless_graphs;  // those whose end cannot be known
  bool has_seen_replay = false;

  // For attach.cpp, which must know when the reads of a module's copy are over.
  token reading_graphs;
  fence_set queued_reads;

  std::size_t copy_count() const { return sites.size() - (spare != 0 ? 1 : 0); }
  bool has_several_copies() const { return copy_count() + unfound > 1; }
};

// A variable in one context. All but the first two members need the turn.
struct variable_state : device_state {
  variable_state(variable& of, context& in) : shared(of), owner(in) {}
  variable& shared;
  context& owner;

  std::mutex turn;
  std::size_t size = 0;
  std::uint64_t generation = 0;
  bool kernels_may_write = false;  // it is not known to be __constant__
  value_record value;
  send_buffers buffers;
  std::atomic<bool> had_unclear_read{false};     // a queued one, which could not fail
  std::atomic<std::uint64_t> writing_stream{0};  // of the last write, unless that has been waited for

  std::condition_variable hold_ended;
  int waiters = 0;
  std::atomic<int> resting_waiters{0};
  std::atomic<std::uintptr_t> holder{0};
  int hold_depth = 0;
  stream_handle held_stream = nullptr;
};

// Some bytes of a variable in a context.
struct target {
  variable_state* here = nullptr;
  range part;
};

// Widens the variable's entry to take in these bytes too.
inline void include(map<variable_state*, range>& parts, const target& more) {
  const bool is_new = parts.count(more.here) == 0;
  range& known = parts[more.here];
  known = is_new ? more.part : known.joined_with(more.part);
}

// Where variables have one value each: a device, through all its resets, or a context that the program made.
// A green context has no variables of its own, and counts as its parent. It needs the engine's mutex.
struct context {
  variable_state& state_of(variable& shared);
  vector<variable_state*> known_states() const;

  shared_ptr<gpu_context> device;             // of its present life
  vector<unique_ptr<variable_state>> states;  // by the variable's index
  bool was_reset = false;                     // since the last restore

  // For launch.cpp.
  map<const cuconst_image*, std::uint64_t> ready_in_epoch;
  map<variable_state*, bool> lagging;  // those with a copy that some graph lacks
};

// A module or library that the program has attached, however often. attach.cpp explains it.
struct attached_module {
  cuconst_loaded loaded{};
  shared_ptr<gpu_context> home;  // of a module; a library has none

  std::mutex changing;  // for these two
  int attachments = 0;
  vector<copy*> copies;

  std::mutex asking;  // the module stays loaded while this is held, unless it has left
  std::atomic<bool> has_left{false};
  std::atomic<bool> is_in_fixed_graph{false};  // one whose nodes the library cannot turn off
};

// One that has left, but must stay loaded while a graph uses any of these.
struct kept_module {
  cuconst_loaded loaded{};
  shared_ptr<gpu_context> home;
  vector<variable_state*> used;
  bool is_due = false;  // the program has asked to unload it
};

// A site, as the program may name it.
struct known_address {
  address start = 0;
  variable_state* here = nullptr;
  std::uint64_t copy_id = 0;  // 0 for the spare
  std::uint64_t allocation_id = 0;
};

struct engine {
  ~engine();

  // Opens the driver on first use. Throws a failure if this thread may not call it now. Hold no lock or turn.
  gpu& driver();

  // Whether the failure only shows that the process is ending. There is nothing left to write to then.
  bool is_exiting(const failure& cause) const;

  // In a forked child: forgets the threads that are not there.
  void after_fork();

  std::mutex mutex;
  registry shared;
  std::atomic<const cuconst_repair*> repair{nullptr};
  std::atomic<gpu*> opened{nullptr};
  void (*on_opening)(gpu&) = nullptr;

  struct named_context {
    std::uint64_t id = 0;
    context* meant = nullptr;
  };
  vector<unique_ptr<context>> contexts;
  map<context_handle, named_context> by_handle;
  map<int, context*> by_device;

  map<address, known_address> addresses;  // by their ends

  map<void*, shared_ptr<attached_module>> attached;  // by their handles
  map<void*, kept_module> kept_modules;
  number_set kept_copies;  // the ids of their copies

  map<std::uintptr_t, const variable_state*> waiting_for_holds;  // by thread

  std::atomic<std::uint64_t>& epoch = own_shortcuts.epoch;  // launch.cpp explains it
  gate stream_gate;

  // graphs.cpp explains these.
  struct kept_graph {
    int users = 0;
    bool is_destroyed = false;
  };
  struct bodies_of_node {
    graph_handle owner = nullptr;  // that has the conditional node
    vector<graph_handle> graphs;
  };
  graph_storage storage;
  std::atomic<bool> sees_graphs{false};
  std::atomic<bool> has_graph_writes{false};
  std::atomic<bool> has_captured_scatter{false};
  map<runnable_handle, shared_ptr<runnable>> runnables;
  map<graph_handle, kept_graph> kept_graphs;
  map<node_handle, bodies_of_node> bodies;

  const bool is_logging = wants_log();

 private:
  static bool wants_log();
};

// This image's engine. It is never destroyed, so that writes during exit are safe.
engine& own_engine();

}  // namespace CUCONST_LIB
