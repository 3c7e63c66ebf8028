#include "repair/readback.hpp"

#include <algorithm>

#include "transfer/read.hpp"
#include "transfer/resolve.hpp"

namespace cuconst::repair {
namespace {

using bytes = std::vector<std::byte>;

// Kernels may have changed every copy, so load the module once more and look there.
bytes load_initial(const transfer::context& home, const symbol& wanted) {
  const transfer::driver& cuda = home.cuda;
  const transfer::relaxed_capture allowed(cuda);
  CUmodule fresh = nullptr;
  cuda.check(cuda.load_module(&fresh, wanted.code), "load its initial value");
  const std::shared_ptr<void> unload(fresh, [&](CUmodule loaded) { cuda.unload_module(loaded); });
  CUdeviceptr address = 0;
  cuda.check(cuda.module_variable(&address, nullptr, fresh, wanted.device_name), "find its initial value");
  return transfer::fetch(cuda, address, wanted.described.size, home.own_stream.handle);
}

// The requested bytes of each copy's initial value, by the copy's number. They differ where a declaration is
// extern.
std::map<std::uint64_t, bytes> initial_bytes(table& known, const transfer::context& home,
                                             const read_request& request) {
  std::map<std::uint64_t, std::string> images;
  {
    const std::lock_guard lock(known.state.mutex);
    for (const auto& [id, copy] : request.variable->copies) images[id] = copy.home->path_to_pin();
  }
  std::map<std::uint64_t, bytes> values;
  for (const auto& [id, path] : images) {
    const registry::image_pin pin = registry::pin_image(path);
    std::unique_lock lock(known.mutex);
    symbol* wanted = known.find(*request.variable, id);
    if (wanted == nullptr) continue;
    if (wanted->initial.empty()) {
      lock.unlock();
      bytes loaded = load_initial(home, *wanted);
      lock.lock();
      wanted->initial = std::move(loaded);
    }
    const std::byte* first = &wanted->initial[request.offset];
    values[id].assign(first, first + request.count);
  }
  return values;
}

}  // namespace

CUdeviceptr changed_copy(table& known, const transfer::visit& inside, const read_request& request) {
  transfer::context& home = inside.home();
  const std::size_t end = request.offset + request.count;
  transfer::engine_lock lock(known.state.mutex);
  const transfer::replicas& copies = transfer::resolved(known.state, lock, home, *request.variable);
  if (copies.baseline == 0 || copies.copy_count() < 2) return 0;
  const bool is_written = copies.written.covers(request.offset, end);
  lock.unlock();

  if (inside.examine(request.stream, false).capturing()) {
    const std::lock_guard guard(known.mutex);
    known.warn_once(
        "a captured read of '" + request.variable->name +
        "' gets the calling file's copy, because a graph cannot look for the one that kernels changed");
    return 0;
  }
  home.cuda.check(home.cuda.finish(request.stream), "finish the stream's work");
  std::map<std::uint64_t, bytes> initial;
  if (!is_written) initial = initial_bytes(known, home, request);

  lock.lock();
  transfer::resolved(known.state, lock, home, *request.variable);
  const auto fetch = [&](CUdeviceptr copy) {
    return transfer::fetch(home.cuda, copy + request.offset, request.count, request.stream);
  };
  const bytes baseline = fetch(copies.baseline);

  CUdeviceptr changed = 0;
  for (const auto& [id, each] : copies.by_copy) {
    if (each.address == 0 || each.address == changed || (!is_written && initial.count(id) == 0)) continue;
    bytes unchanged = is_written ? baseline : initial[id];
    copies.written.within(request.offset, end, [&](std::size_t from, std::size_t to) {
      std::copy_n(&baseline[from - request.offset], to - from, &unchanged[from - request.offset]);
    });
    if (fetch(each.address) == unchanged) continue;
    if (changed != 0) {
      throw registry::failure(
          "kernels changed several of its copies, in " +
              transfer::unit_at(*request.variable, copies, changed) + " and in " +
              transfer::unit_at(*request.variable, copies, each.address) +
              "; give those kernels one variable, through a pointer argument or extern with -rdc",
          cudaErrorIllegalState);
    }
    changed = each.address;
  }
  return changed != 0 ? changed + request.offset : 0;
}

}  // namespace cuconst::repair
