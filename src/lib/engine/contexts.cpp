#include "contexts.hpp"

namespace CUCONST_LIB {
namespace {

// Each image may have its own runtime, and the caller's is the one that counts. Needs the mutex.
const copy* copy_to_ask_about(registry& shared, const cuconst_image* caller, bool is_in_use) {
  const copy* chosen = nullptr;
  const bool has_own = shared.image_of(caller) != nullptr;
  for (const auto& each : shared.variables()) {
    for (const copy& candidate : each->copies) {
      const bool is_own = candidate.in->stub == caller;
      const bool may_ask = candidate.in->has_started() || (is_own && is_in_use);
      if (!candidate.is_active || candidate.locate == nullptr) continue;
      if (!may_ask || !(is_own || candidate.in->span.is_permanent)) continue;
      if (is_own || !has_own) return &candidate;
      chosen = &candidate;
    }
  }
  return chosen;
}

// The context is current, and new to the engine or reset since it was last seen.
context& meet_context(engine& engine, context_handle handle, std::uint64_t id) {
  gpu& driver = engine.driver();
  const context_facts facts = driver.describe(handle);
  context* const parent = facts.parent != nullptr ? &*in_context(engine, facts.parent) : nullptr;

  const std::lock_guard lock(engine.mutex);
  engine::named_context& named = engine.by_handle[handle];
  if (named.id == id) return *named.meant;  // another thread was faster
  context* meant = parent;
  if (meant == nullptr) {
    // The handle of a context that the program has destroyed may come back for another.
    const bool is_reused = named.meant != nullptr && !named.meant->device->facts.is_primary;
    meant = facts.is_primary ? engine.by_device[facts.device] : is_reused ? named.meant : nullptr;
    if (meant == nullptr) meant = engine.contexts.push_back(unique_ptr(new context())).get();
    if (facts.is_primary) engine.by_device[facts.device] = meant;
    if (meant->device != nullptr) {
      meant->device->has_ended = meant->was_reset = true;
      ++engine.epoch;
    }
    meant->device.reset(new gpu_context(driver, handle, id, facts));
  }
  named = {id, meant};
  return *meant;
}

}  // namespace

variable_state& context::state_of(variable& shared) {
  if (shared.index >= states.size()) states.resize(shared.index + 1);
  if (states[shared.index] == nullptr) states[shared.index].reset(new variable_state(shared, *this));
  return *states[shared.index];
}

vector<variable_state*> context::known_states() const {
  vector<variable_state*> known;
  for (const auto& each : states) {
    if (each != nullptr) known.push_back(each.get());
  }
  return known;
}

engine::~engine() { delete opened.load(); }

bool engine::wants_log() {
  const std::string setting = os::setting("CUCONST_LOG");
  return !setting.empty() && setting != "0";
}

gpu& engine::driver() {
  if (os::loader_forbids_gpu()) {
    fail_because(
        "Windows forbids GPU calls while a DLL is loaded or unloaded; move this call out of DllMain and the "
        "DLL's static objects",
        os::has_killed_other_threads() ? code::exiting : code::illegal_state);
  }
  gpu* known = opened.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  unique_ptr<gpu> made(gpu::open());
  if (!opened.compare_exchange_strong(known, made.get())) return *known;
  own_shortcuts.ask_context = made->context_function();
  if (on_opening != nullptr) on_opening(*made);
  return *made.release();
}

bool engine::is_exiting(const failure& cause) const {
  gpu* const driver = os::loader_forbids_gpu() ? nullptr : opened.load();
  return cause.code == code::exiting || (driver != nullptr && driver->has_shut_down());
}

// The parent's contexts are of no use here, and their turns may be taken for ever.
void engine::after_fork() {
  for (auto& each : contexts) static_cast<void>(each.release());
  contexts.clear();
  by_handle.clear();
  by_device.clear();
  addresses.clear();
  attached.clear();
  kept_modules.clear();
  waiting_for_holds.clear();
}

in_context::in_context(engine& engine, context_handle handle, bool may_be_reset)
    : engine_(engine), handle_(handle), entered_(engine.driver(), handle) {
  const std::uint64_t id = engine.driver().context_id(handle, may_be_reset);
  {
    const std::lock_guard lock(engine.mutex);
    const auto known = engine.by_handle.find(handle);
    if (known != engine.by_handle.end() && known->second.id == id) meant_ = known->second.meant;
  }
  if (meant_ == nullptr) meant_ = &meet_context(engine, handle, id);
}

// A stream of the user's shows that its context has not been reset.
in_context::in_context(engine& engine, const cuconst_route& path)
    : in_context(engine,
                 is_default(path.stream) ? current_context(engine, path.caller)
                                         : engine.driver().context_of(path.stream),
                 is_default(path.stream)) {}

variable_state& in_context::state_of(variable& shared) const {
  const std::lock_guard lock(engine_.mutex);
  return meant_->state_of(shared);
}

shared_ptr<gpu_context> in_context::device() const {
  const std::lock_guard lock(engine_.mutex);
  return meant_->device;
}

lane::lane(gpu& driver, const in_context& inside, stream_handle stream, bool will_wait)
    : stream_facts(driver.examine(stream)), owner(&*inside), owner_handle(inside.handle()) {
  if (is_captured() && will_wait) {
    fail_because(
        "this call waits, which a stream that is being captured forbids; to capture a write, pass the stream",
        code::capture_forbids);
  }
}

// A runtime chooses a device, and makes its context current, at its first call on a thread. So have one look
// up any copy.
context_handle runtime_context(engine& engine, const cuconst_image* caller, bool is_in_use) {
  gpu& driver = engine.driver();
  if (context_handle current = driver.current()) return current;
  copy asked;
  {
    const std::lock_guard lock(engine.mutex);
    const copy* const chosen = copy_to_ask_about(engine.shared, caller, is_in_use);
    if (chosen == nullptr) return nullptr;
    asked = *chosen;
  }
  site ignored;
  driver.locate(asked.locate, asked.placeholder, asked.unit, ignored);
  return driver.current();
}

context_handle current_context(engine& engine, const cuconst_image* caller) {
  if (context_handle current = runtime_context(engine, caller, !os::sees_launches)) return current;
  // A runtime would take the first device that is not reserved for another process.
  for (int device = 0;; ++device) {
    try {
      return engine.driver().start(device);
    } catch (const failure&) {
      if (device + 1 == engine.driver().device_count()) throw;
    }
  }
}

vector<context_handle> all_contexts(engine& engine, const cuconst_image* caller) {
  vector<context_handle> handles{current_context(engine, caller)};
  for (int device = 0; device < engine.driver().device_count(); ++device) {
    context_handle primary = engine.driver().start(device);
    if (primary != handles.front()) handles.push_back(primary);
  }
  return handles;
}

}  // namespace CUCONST_LIB
