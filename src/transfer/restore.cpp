#include "transfer/restore.hpp"

#include "transfer/write.hpp"

namespace cuconst::transfer {
namespace {

void restore_context(engine& state, CUcontext handle, detail::route path, bool only_if_reset) {
  const visit inside(state.devices, handle);
  last_values& values = *inside.home().last;
  std::vector<std::vector<std::byte>> saved;
  std::vector<detail::piece> pieces;
  {
    const std::lock_guard lock(state.mutex);
    if (only_if_reset && values.complete_in == inside.home().id) return;
    for (registry::variable& variable : state.registry.variables()) {
      const last_value& last = values.of(variable);
      const std::byte* bytes = saved.emplace_back(last.bytes).data();
      for (const auto& [from, to] : last.known) {
        pieces.push_back({{{&variable, 0}, variable.size}, from, bytes + from, to - from, nullptr});
      }
    }
  }
  // One piece at a time, so that no buffer grows to the size of them all.
  for (const detail::piece& part : pieces) write_in(state, handle, {&part, 1, path});
  const std::lock_guard lock(state.mutex);
  values.complete_in = inside.home().id;
}

}  // namespace

void restore(engine& state, detail::route path) {
  check_alone();
  try {
    CUcontext current = state.devices.current();
    restore_context(state, current, path, false);
    for (const auto& [device, values] : state.devices.values_by_device()) {
      CUcontext handle = state.devices.primary(device);
      if (handle != current) restore_context(state, handle, path, true);
    }
  } catch (const registry::failure& cause) {
    registry::refuse(std::string("cannot restore the values: ") + cause.what(), cause.code);
  }
}

}  // namespace cuconst::transfer
