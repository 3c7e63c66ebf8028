// The end of a context, and bringing the values back after it.
#include "engine.hpp"
#include "order.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

vector<variable_state*> states_in(engine& engine, const context& where) {
  const std::lock_guard lock(engine.mutex);
  return where.known_states();
}

// The bytes are taken and sent within one turn, so no other write can come between.
void restore_variable(engine& engine, variable_state& here, const cuconst_route& path) {
  if (const turn mine(engine, here); here.value.known.empty()) return;
  wait_for_writes(engine, here);
  const turn mine(engine, here, {reach::in_use, path.caller}, path.stream);
  value_record& value = here.value;
  if (!value.lost.empty()) {
    fail_because(
        "its last write came from device memory, pinned memory or a graph, and the device was reset by code "
        "that "
        "is not linked with cuconst; repeat that write",
        code::illegal_state);
  }
  wait_for_writes(here);
  fetch_to_host(here);
  value.written = value.known;
  vector<address> starts;
  for (const site& each : here.sites) starts.push_back(each.start);
  send_written(here, starts);
  if (engine.is_logging)
    warn("restored " + here.shared.title + " on device " + std::to_string(here.device->facts.device));
}

void restore_context(engine& engine, context_handle handle, const cuconst_route& path, bool only_if_reset) {
  const in_context inside(engine, handle);
  if (const std::lock_guard lock(engine.mutex); only_if_reset && !(*inside).was_reset) return;
  engine.driver().finish(lane(engine.driver(), inside, path.stream, true).handle);
  // One variable that cannot be restored does not keep the others from it.
  vector<failure> problems;
  for (variable_state* here : states_in(engine, *inside)) {
    try {
      restore_variable(engine, *here, path);
    } catch (failure& cause) {
      cause.title = &here->shared.title;
      problems.push_back(cause);
    }
  }
  if (!problems.empty()) rethrow_as("restore " + *problems[0].title, problems[0]);
  const std::lock_guard lock(engine.mutex);
  (*inside).was_reset = false;
}

// Stops using the library's memory in a context that the engine knows, if that is still alive. The memory
// ends with the context, and freeing it waits for kernels, so that is done only for a leak check.
void give_back(engine& engine, context_handle handle, bool keeps_values) {
  engine::named_context named;
  shared_ptr<gpu_context> device;
  {
    const std::lock_guard lock(engine.mutex);
    const auto known = engine.by_handle.find(handle);
    if (known == engine.by_handle.end() || known->second.meant == nullptr) return;
    named = known->second;
    device = named.meant->device;
  }
  if (device->handle != handle || device->is_given_back) return;
  const entered inside(device->driver, handle);
  if (device->driver.context_id(handle, false) != named.id) return;
  device->is_given_back = true;
  for (variable_state* here : states_in(engine, *named.meant)) {
    const turn mine(engine, *here);
    if (keeps_values) {
      fetch_to_host(*here);
      here->value.on_device = {};
    }
    here->spare = here->view = here->sink = 0;
    list_sites(*here);
  }
  if (!device->driver.is_checked_for_leaks()) return;
  device->give_back();
  engine.storage.give_back(*device);
}

}  // namespace

void restore(engine& engine, const cuconst_route& path) try {
  restore_context(engine, current_context(engine, path.caller), path, false);
  for (int device = 0; device < engine.driver().device_count(); ++device) {
    if (const std::lock_guard lock(engine.mutex); engine.by_device.count(device) == 0) continue;
    restore_context(engine, engine.driver().start(device), path, true);
  }
} catch (const failure& cause) {
  rethrow_as("restore the values", cause);
}

void before_context_ends(engine& engine, context_handle handle, int device) {
  gpu* const driver = engine.opened;
  if (driver == nullptr) return;
  if (engine.epoch != 0) ++engine.epoch;
  if (handle != nullptr) return give_back(engine, handle, false);
  if (device < 0) {
    // A reset is of the current context's device, and a thread that has none is on the first.
    context_handle current = driver->current();
    const std::lock_guard lock(engine.mutex);
    const auto known = engine.by_handle.find(current);
    if (known == engine.by_handle.end() && current != nullptr) return;
    device = current != nullptr ? known->second.meant->device->facts.device : 0;
  }
  if (context_handle primary = driver->primary_if_started(device)) give_back(engine, primary, true);
}

void before_exit(engine& engine) noexcept {
  try {
    vector<int> devices;
    {
      const std::lock_guard lock(engine.mutex);
      for (const auto& [device, each] : engine.by_device) devices.push_back(device);
    }
    for (const int device : devices) {
      if (context_handle primary = engine.driver().primary_if_started(device))
        give_back(engine, primary, false);
    }
  } catch (...) {
    // The driver may be gone already, and the memory with it.
  }
}

}  // namespace CUCONST_LIB
