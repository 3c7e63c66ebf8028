// What happens before a kernel is launched. The first launch of an image in a context finds and fills its
// copies, and those of the permanent images, while no kernel of theirs can be running. After that the image
// is *ready* there, until the engine's epoch changes.
//
// Nearly all launches find their image ready, and must learn that without a lock. So a hash of all that the
// answer depends on is kept in a small table, where the wrappers look for themselves.
#include "engine.hpp"
#include "graphs.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

vector<variable_state*> states_within(engine& engine, context& where, const reach& wanted) {
  vector<variable_state*> states;
  const std::lock_guard lock(engine.mutex);
  for (const auto& each : engine.shared.variables()) {
    const auto is_wanted = [&](const copy& candidate) {
      return candidate.is_active && wanted.includes(candidate);
    };
    if (any(each->copies, is_wanted) && !each->is_left_apart()) states.push_back(&where.state_of(*each));
  }
  return states;
}

// Whether a copy that `wanted` includes is unfound, or only one of the caller's own. Needs the turn.
bool has_unfound(engine& engine, const variable_state& here, const reach& wanted, bool only_own) {
  if (here.unfound == 0) return false;
  const std::lock_guard lock(engine.mutex);
  for (const copy& each : here.shared.copies) {
    const bool counts = only_own ? wanted.is_own(each.in->stub) : wanted.includes(each);
    if (is_active_in(*here.device, each) && counts && found_with_id(here, each.id) == nullptr) return true;
  }
  return false;
}

// Says whether nothing is left to find. A variable that cannot be used stops the launch only if the kernel
// might read a wrong value.
bool find_copies(engine& engine, context& where, const reach& wanted) {
  bool is_complete = true;
  shared_ptr<gpu_context> could_fetch;
  for (variable_state* here : states_within(engine, where, wanted)) {
    try {
      const turn mine(engine, *here, wanted);
      note_initial_values(*here, wanted.caller, wanted.also);
      is_complete = is_complete && !has_unfound(engine, *here, wanted, false);
      if (here->copy_count() + here->unfound + 1 >= fewest_fetched_for) could_fetch = here->device;
    } catch (const failure& cause) {
      is_complete = false;
      const turn mine(engine, *here);
      if (here->value.written.empty() || !has_unfound(engine, *here, wanted, true)) continue;
      throw failure{
          "cannot launch a kernel whose file lacks the value of " + here->shared.title + ": " + cause.message,
          code::illegal_state, true};
    }
  }
  if (could_fetch != nullptr) could_fetch->try_to_load_scatter();
  return is_complete;
}

// It is ordered like a write, since another stream may be writing the same bytes. Needs the turn.
void catch_up(engine& engine, variable_state& here, const graph_era& era, const found_copy& late,
              const lane& stream) {
  // A captured kernel needs its own plug-in loaded, but not every attached module.
  if (stream.is_captured() ? late.module != nullptr : here.has_seen_replay) return;
  const address start = late.where.start;
  era.written.within(all_bytes, [&](const range& part) {
    if (!stream.is_captured()) order_before_write(engine, {&here, part}, stream, write_kind::plain);
    engine.driver().copy(start + part.first, authority(here) + part.first, part.size(), gpu::direction::any,
                         stream.handle);
    if (!stream.is_captured()) order_after_write({&here, part}, stream, write_kind::plain);
  });
}

// A graph cannot write a copy that was found after it was made. A launch of that graph that the library sees
// is followed by a copy to those. Until one is seen, and in a capture, each kernel of such a file gets that
// copy in front of it instead. That would undo what kernels wrote, so there it is only for a program whose
// graphs are all made out of sight. Says whether the images have no such copy.
bool catch_up_with_graphs(engine& engine, const in_context& inside, const reach& wanted,
                          stream_handle stream) {
  vector<variable_state*> lagging;
  {
    const std::lock_guard lock(engine.mutex);
    for (const auto& each : (*inside).lagging) lagging.push_back(each.first);
  }
  bool is_covered = true;
  for (variable_state* here : lagging) {
    const turn mine(engine, *here);
    if (engine.sees_graphs && here->kernels_may_write) continue;
    for (const graph_era& era : here->graphs) {
      for (const found_copy& each : here->copies) {
        if (!era.is_alive() || each.order < era.found_before || !wanted.is_own(each.stub) ||
            each.where.start == 0)
          continue;
        is_covered = false;
        if (stream != nullptr)
          catch_up(engine, *here, era, each, lane(engine.driver(), inside, stream, false));
      }
    }
  }
  return is_covered;
}

// Says whether the images are ready.
bool make_ready(engine& engine, context_handle handle, const void* kernel, const cuconst_route& path) {
  const in_context inside(engine, handle);
  const std::uint64_t epoch = engine.epoch;
  reach wanted{reach::in_use, path.caller};
  map<const cuconst_image*, std::uint64_t>& ready = (*inside).ready_in_epoch;
  bool is_found = false;
  {
    const std::lock_guard lock(engine.mutex);
    const image* const of_kernel = kernel != nullptr ? engine.shared.image_at(kernel) : nullptr;
    wanted.also = of_kernel != nullptr ? of_kernel->stub : path.caller;
    is_found = ready[wanted.caller] == epoch && ready[wanted.also] == epoch;
  }
  if (!is_found && !find_copies(engine, *inside, wanted)) return false;
  {
    const std::lock_guard lock(engine.mutex);
    ready[wanted.caller] = ready[wanted.also] = epoch;
  }
  return catch_up_with_graphs(engine, inside, wanted, path.stream);
}

// Returns the current context, or null if the launch does not concern the library.
context_handle prepare(engine& engine, const void* kernel, const cuconst_route& path) try {
  const std::uint64_t epoch = engine.epoch;
  if (epoch == 0) return nullptr;
  context_handle handle = runtime_context(engine, path.caller, true);
  if (handle == nullptr) return nullptr;
  const std::uint64_t hash = cuconst_shortcuts::hash_of(epoch, handle, path.caller, kernel);
  std::atomic<std::uint64_t>& known = own_shortcuts.ready_entry(hash);
  if (known.load(std::memory_order_acquire) != hash && make_ready(engine, handle, kernel, path)) known = hash;
  return handle;
} catch (const failure& cause) {
  if (cause.is_whole) throw;
  return nullptr;  // there is no driver or the like, which the launch itself will say
}

void preload_context(engine& engine, const in_context& inside, const cuconst_image* caller) {
  const reach wanted{reach::everything, caller};
  for (variable_state* here : states_within(engine, *inside, wanted)) {
    try {
      const turn mine(engine, *here, wanted);
    } catch (const failure& cause) {
      rethrow_as("preload " + here->shared.title, cause);
    }
  }
  const shared_ptr<gpu_context> device = inside.device();
  const staging::loan made(*device, 1);
  device->try_to_load_scatter();
}

}  // namespace

int launch(engine& engine, const void* kernel, runnable_handle runnable, const cuconst_route& path,
           cuconst_call& call) {
  context_handle handle = prepare(engine, kernel, path);
  if (handle == nullptr || path.stream == nullptr) return call.make(&call, nullptr, nullptr, nullptr);
  const auto through_gate = [&] {
    const gate::pass alone(engine.stream_gate, gate::side::launch, *engine.opened, handle, path.stream);
    return call.make(&call, nullptr, nullptr, nullptr);
  };
  if (runnable == nullptr || !engine.has_graph_writes) return through_gate();
  return launch_runnable(engine, runnable, path, through_gate);
}

void preload(engine& engine, const cuconst_route& path) try {
  if (os::has_rival()) fail_with(os::rivalry, code::illegal_state);
  if (path.how != CUCONST_EVERYWHERE) return preload_context(engine, in_context(engine, path), path.caller);
  for (context_handle each : all_contexts(engine, path.caller))
    preload_context(engine, in_context(engine, each), path.caller);
} catch (const failure& cause) {
  rethrow_as("preload", cause);
}

}  // namespace CUCONST_LIB
