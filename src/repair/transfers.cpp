// Serves the wrapped copies that concern a shared variable, whether they name it by its symbol or by a device
// address. Anything that CUDA would refuse is left to CUDA, so that the program gets CUDA's own error.
#include <algorithm>
#include <optional>

#include "repair/calls.hpp"
#include "repair/hints.hpp"
#include "repair/readback.hpp"
#include "repair/table.hpp"
#include "transfer/cuda_copy.hpp"
#include "transfer/resolve.hpp"
#include "transfer/write.hpp"

namespace cuconst::detail::repair {
namespace {

using cuconst::repair::process_table;
using cuconst::repair::table;

// A plain array, because registering a thread's destructor would take the dynamic loader's lock.
thread_local char last_failure[1024];

struct target {
  registry::variable* variable;
  std::size_t size;
  std::size_t offset;
  CUcontext context;  // that has the address; null for a symbol, which means the current one

  extent whole() const { return {{variable, 0}, size}; }
};

std::optional<target> by_symbol(table& known, const void* shadow, std::size_t offset) {
  registry::variable* variable = known.shared(shadow);
  if (variable == nullptr) return std::nullopt;
  return target{variable, known.find(shadow)->described.size, offset, nullptr};
}

// After a reset or an unload the same address may be ordinary memory.
bool is_still_a_copy(table& known, const cuconst::repair::taken_address& taken,
                     registry::variable& variable) {
  if (!taken.home->is_alive()) return false;
  const transfer::visit inside(known.state.devices, taken.home->handle);
  transfer::engine_lock lock(known.state.mutex);
  const std::vector<transfer::site>& sites =
      transfer::resolved(known.state, lock, *taken.home, variable).sites;
  return std::any_of(sites.begin(), sites.end(),
                     [&](const auto& each) { return each.address == taken.begin; });
}

std::optional<target> by_address(table& known, std::unique_lock<std::mutex>& lock, CUdeviceptr address) {
  for (auto next = known.addresses.upper_bound(address);
       next != known.addresses.end() && next->second.begin <= address;
       next = known.addresses.upper_bound(address)) {
    const auto [end, taken] = *next;
    std::optional<target> found = by_symbol(known, taken.shadow, address - taken.begin);
    lock.unlock();
    const bool is_good = found && is_still_a_copy(known, taken, *found->variable);
    lock.lock();
    if (is_good) return target{found->variable, found->size, found->offset, taken.home->handle};
    known.addresses.erase(end);
  }
  return std::nullopt;
}

// Runs `action` if the bytes are all in one shared variable.
template <class Action>
outcome serve(location at, std::size_t count, const char* verb, Action action) noexcept {
  try {
    table& known = process_table();
    std::unique_lock lock(known.mutex);
    const auto found =
        at.symbol != nullptr ? by_symbol(known, at.symbol, at.at) : by_address(known, lock, at.at);
    lock.unlock();
    if (!found || count == 0 || found->offset > found->size || count > found->size - found->offset) {
      return outcome::not_ours;
    }
    try {
      return action(known, *found) ? outcome::done : outcome::not_ours;
    } catch (const registry::failure& cause) {
      transfer::blame(known.state, verb, *found->variable, cause);
    }
  } catch (const std::exception& problem) {
    std::snprintf(last_failure, sizeof last_failure, "%s", problem.what());
    return outcome::failed;
  }
}

// Stream 0 in the caller's context says nothing about order in another, so wait for it before going there.
CUcontext enter_from_current(table& known, const target& found, CUstream stream) {
  CUcontext current = known.state.devices.current();
  if (found.context == nullptr || found.context == current) return current;
  if (transfer::is_default(stream)) {
    const transfer::visit inside(known.state.devices, current);
    inside.examine(stream, true);
    inside.home().cuda.check(inside.home().cuda.finish(stream), "finish the stream's work");
  }
  return found.context;
}

}  // namespace

void report() noexcept {
  transfer::quietly([] { transfer::warn(last_failure); });
}

void address_taken(const void* symbol, const void* address) noexcept {
  const outcome result =
      serve({symbol, 0}, 1, "follow the address of", [&](table& known, const target& found) {
        const transfer::visit inside(known.state.devices, known.state.devices.current());
        const CUdeviceptr begin = transfer::as_address(address);
        const std::lock_guard lock(known.mutex);
        // Whatever overlaps it is from before a reset or an unload.
        auto old = known.addresses.upper_bound(begin);
        while (old != known.addresses.end() && old->second.begin < begin + found.size)
          old = known.addresses.erase(old);
        known.addresses.insert({begin + found.size, {symbol, begin, inside.shared_home()}});
        cuconst::repair::hints::note_copy(begin, found.size);
        return true;
      });
  if (result == outcome::failed) report();
}

outcome write(location target, const void* source, std::size_t count, cudaMemcpyKind kind,
              route path) noexcept {
  if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost) return outcome::not_ours;
  return serve(target, count, "write", [&](table& known, const auto& found) {
    if (found.context != nullptr && found.context != known.state.devices.current()) return false;
    transfer::copy_to(known.state, found.whole(), source, count, found.offset, kind, path,
                      transfer::caller::repair);
    return true;
  });
}

outcome spread(const void* address, std::size_t count, route path) noexcept {
  return serve({nullptr, transfer::as_address(address)}, count, "write",
               [&](table& known, const target& found) {
                 const piece part{found.whole(), found.offset, address, count, nullptr};
                 transfer::write_in(known.state, enter_from_current(known, found, path.stream),
                                    {&part, 1, path, transfer::source_kind::device, true});
                 return true;
               });
}

outcome find_changed(location source, std::size_t count, route path, const void** address) noexcept {
  return serve(source, count, "read", [&](table& known, const target& found) {
    if (const std::lock_guard lock(known.state.mutex); !found.variable->kernels_may_write) return false;
    const transfer::visit inside(known.state.devices, enter_from_current(known, found, path.stream));
    const CUdeviceptr changed =
        cuconst::repair::changed_copy(known, inside, {found.variable, found.offset, count, path.stream});
    if (changed != 0) *address = reinterpret_cast<const void*>(changed);
    return changed != 0;
  });
}

}  // namespace cuconst::detail::repair
