#include "transfer/loading.hpp"

#include <set>
#include <utility>

#include "transfer/resolve.hpp"
#include "transfer/write.hpp"

namespace cuconst::transfer {
namespace {

// Fills the variable's new copies in each context where it was written.
void catch_up(engine& state, registry::variable& variable, bool should_be_usable) {
  for (const auto& home : state.devices.known()) {
    if (const std::lock_guard lock(state.mutex); !home->has_written(variable)) continue;
    try {
      try {
        if (!home->is_alive()) continue;
        const visit inside(state.devices, home->handle);
        engine_lock lock(state.mutex);
        while (resolve(state, lock, *home, variable, false)) {
        }
        if (should_be_usable && home->of(variable).unsettled) {
          warn("a newly loaded -rdc file may lack the value of " + variable.title() +
               " until the next write, because its module is not usable yet; link cuconst after all -rdc "
               "code");
        }
      } catch (const registry::failure& cause) {
        if (cause.code != cudaErrorCudartUnloading)
          blame(state, "give a newly loaded file the value of", variable, cause);
      }
    } catch (const error& problem) {
      warn(problem.what());
    }
  }
}

void preload_context(engine& state, CUcontext handle) {
  const visit inside(state.devices, handle);
  engine_lock lock(state.mutex);
  for (std::size_t i = 0; i < state.registry.variables().size(); ++i) {
    registry::variable& variable = state.registry.variables()[i];
    try {
      resolve(state, lock, inside.home(), variable, true);
    } catch (const registry::failure& cause) {
      lock.unlock();
      blame(state, "preload", variable, cause);
    }
  }
  try {
    load_scatter(lock, inside.home());
  } catch (const registry::failure&) {
    // A machine may forbid compiling PTX. Only a program that scatters needs to hear of that, and then it
    // will.
  }
}

}  // namespace

registry::copy& announce(engine& state, registry::description described) {
  const std::lock_guard lock(state.mutex);
  const detail::place before = state.registry.place_of(described.shadow);
  registry::copy& added = state.registry.add(std::move(described));
  if (added.from == registry::source::macro && before.variable != nullptr && before.variable != added.owner &&
      !std::exchange(added.owner->has_clashed, true)) {
    warn(registry::variable_at(before).title() + " and " + added.owner->title() +
         " are one variable to the -rdc linker; put them in different namespaces, or share it in one place");
  }
  return added;
}

void activate(engine& state, registry::copy& copy) {
  engine_lock lock(state.mutex);
  registry::registry::set_active(copy, true);
  registry::variable& owner = *copy.owner;
  const bool has_storage = copy.active;
  const bool is_after_the_stub = copy.linked && copy.home->started;
  lock.unlock();
  if (has_storage) catch_up(state, owner, is_after_the_stub);
}

void deactivate(engine& state, registry::copy& copy) {
  const std::lock_guard lock(state.mutex);
  registry::registry::set_active(copy, false);
}

void retire(engine& state, registry::copy& copy) {
  const std::lock_guard lock(state.mutex);
  state.registry.remove(copy);
}

void start_image(engine& state, const void* inside) {
  std::set<registry::variable*> variables;
  if (const std::lock_guard lock(state.mutex); registry::image* home = state.registry.image_at(inside)) {
    home->started = true;
    for (const auto& [id, copy] : home->copies) {
      if (copy->linked && variables.insert(copy->owner).second) ++copy->owner->revision;
    }
  }
  for (registry::variable* variable : variables) catch_up(state, *variable, true);
}

void stop_image(engine& state, const void* inside) {
  const std::lock_guard lock(state.mutex);
  registry::image* stopped = state.registry.image_at(inside);
  if (stopped == nullptr) return;
  // The module goes at some point among the image's destructors, and asking the runtime after that can hang.
  for (const auto& [id, copy] : stopped->copies) {
    if (copy->linked) registry::registry::set_active(*copy, false);
  }
}

void close_image(engine& state, const void* inside) {
  const std::lock_guard lock(state.mutex);
  if (registry::image* closed = state.registry.image_at(inside)) closed->closer = std::this_thread::get_id();
}

void preload(engine& state, detail::route path) {
  check_alone();
  try {
    if (path.how != detail::manner::everywhere)
      return preload_context(state, state.devices.of_stream(path.stream));
    for (CUcontext handle : state.devices.of_all_devices()) preload_context(state, handle);
  } catch (const registry::failure& cause) {
    registry::refuse(std::string("cannot preload: ") + cause.what(), cause.code);
  }
}

}  // namespace cuconst::transfer
