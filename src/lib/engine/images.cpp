// Copies come and go as programs start and plug-ins are loaded and unloaded. All of that happens under the
// dynamic loader's lock, so it only takes notes. sites.cpp acts on them at the next launch or write.
#include "engine.hpp"

namespace CUCONST_LIB {
namespace {

// Whoever takes the turn after this sees the variable's new revision.
void wait_for_users(engine& engine, const variable& shared) {
  vector<variable_state*> states;
  {
    const std::lock_guard lock(engine.mutex);
    for (const auto& each : engine.contexts) {
      if (shared.index < each->states.size()) states.push_back(each->states[shared.index].get());
    }
  }
  for (variable_state* here : states) {
    if (here != nullptr) const std::lock_guard passed(here->turn);
  }
}

// Needs the mutex.
void set_inactive(engine& engine, copy& leaving) {
  if (!std::exchange(leaving.is_active, false)) return;
  ++leaving.owner->revision;
  ++engine.epoch;
}

// Windows has no way to fill a DLL's copy before its first launch.
void warn_if_written(engine& engine, const copy& arrived) {
  vector<variable_state*> states;
  {
    const std::lock_guard lock(engine.mutex);
    for (const auto& each : engine.contexts) states.push_back(&each->state_of(*arrived.owner));
  }
  for (variable_state* here : states) {
    const std::lock_guard mine(here->turn);
    if (here->value.written.empty()) continue;
    const std::string& path = arrived.in->span.path;
    warn_once("loader " + path, std::string(names::base_name(path)) + " was loaded after " +
                                    here->shared.title +
                                    " was written, and Windows forbids GPU calls while a DLL loads; call "
                                    "cuconst::preload() on each device in use before the DLL's first kernel, "
                                    "or load it before the write");
  }
}

}  // namespace

void activate(engine& engine, copy& arrived) {
  if (arrived.locate == nullptr) return;
  {
    const std::lock_guard lock(engine.mutex);
    arrived.is_active = true;
    --arrived.in->awaited;
    ++arrived.owner->revision;
    ++engine.epoch;
  }
  if (!os::sees_launches) warn_if_written(engine, arrived);
}

void deactivate(engine& engine, copy& leaving) {
  if (leaving.has(CUCONST_REGISTERS_LATE)) stop_image(engine, *leaving.in->stub);
  {
    const std::lock_guard lock(engine.mutex);
    set_inactive(engine, leaving);
  }
  wait_for_users(engine, *leaving.owner);
}

void retire(engine& engine, copy& gone) {
  const std::lock_guard lock(engine.mutex);
  engine.shared.remove(gone);
  if (engine.epoch != 0) ++engine.epoch;
}

void start_image(engine& engine, cuconst_image& stub) {
  const std::lock_guard lock(engine.mutex);
  stub.has_started_ = 1;
  if (engine.epoch != 0) ++engine.epoch;
}

// Late modules go at some point among the image's destructors, and asking the runtime after that can hang.
void stop_image(engine& engine, const cuconst_image& stub) {
  vector<const variable*> stopped;
  {
    const std::lock_guard lock(engine.mutex);
    image* const stopping = engine.shared.image_of(&stub);
    if (stopping == nullptr || std::exchange(stopping->has_stopped, true)) return;
    for (const auto& shared : engine.shared.variables()) {
      const std::uint64_t revision = shared->revision;
      for (copy& each : shared->copies) {
        if (each.in == stopping && each.has(CUCONST_REGISTERS_LATE)) set_inactive(engine, each);
      }
      if (shared->revision != revision) stopped.push_back(shared.get());
    }
  }
  for (const variable* each : stopped) wait_for_users(engine, *each);
}

void close_image(engine& engine, const cuconst_image& stub) {
  const std::lock_guard lock(engine.mutex);
  if (image* const closing = engine.shared.image_of(&stub)) closing->closer = os::this_thread();
}

}  // namespace CUCONST_LIB
