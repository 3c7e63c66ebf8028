#include "transfer/read.hpp"

#include <algorithm>
#include <cstring>

#include "transfer/resolve.hpp"

namespace cuconst::transfer {
namespace {

using registry::failure;

// With no copy on the device, the value is what a file that is loaded now would get.
std::vector<std::byte> from_host(context& home, const registry::variable& variable, std::size_t start,
                                 std::size_t size) {
  std::vector<std::byte> bytes(size);
  const last_value& last = home.last->of(variable);
  const bool has_last = home.has_written(variable);
  if (!has_last || !last.known.covers(start, start + size)) {
    const auto placeholder = std::find_if(variable.copies.begin(), variable.copies.end(),
                                          [](const auto& entry) { return entry.second.locate == nullptr; });
    if (placeholder == variable.copies.end()) {
      throw failure("no module that has it is loaded, and the host has not written it",
                    cudaErrorInvalidSymbol);
    }
    std::memcpy(bytes.data(), static_cast<const std::byte*>(placeholder->second.shadow) + start, size);
  }
  if (!has_last) return bytes;
  last.known.within(start, start + size, [&](std::size_t from, std::size_t to) {
    std::memcpy(&bytes[from - start], &last.bytes[from], to - from);
  });
  return bytes;
}

std::vector<std::byte> from_device(context& home, const registry::variable& variable, std::size_t start,
                                   std::size_t size, live_stream stream) {
  replicas& copies = home.of(variable);
  const CUdeviceptr first = copies.sites.front().address;
  for (bool is_last_try = false;; is_last_try = true) {
    std::vector<std::byte> bytes = fetch(home.cuda, first + start, size, stream.handle);
    const auto odd = std::find_if(copies.sites.begin() + 1, copies.sites.end(), [&](const site& other) {
      return fetch(home.cuda, other.address + start, size, stream.handle) != bytes;
    });
    if (odd == copies.sites.end()) return bytes;
    if (is_last_try) {
      throw failure(
          "its copies in " + unit_at(variable, copies, first) + " and " +
              unit_at(variable, copies, odd->address) +
              " disagree; write it only through cuconst, never from a kernel or from two streams at "
              "once, and a whole write will mend it",
          cudaErrorIllegalState);
    }
    home.order_after_writes(copies, stream);  // another stream may be in the middle of a write
  }
}

}  // namespace

std::vector<std::byte> fetch(const driver& cuda, CUdeviceptr address, std::size_t size, CUstream stream) {
  const relaxed_capture allowed(cuda);
  std::vector<std::byte> bytes(size);
  cuda.check(cuda.download(bytes.data(), address, size, stream), "copy from the device");
  cuda.check(cuda.finish(stream), "copy from the device");
  return bytes;
}

std::string unit_at(const registry::variable& variable, const replicas& copies, CUdeviceptr address) {
  for (const auto& [id, place] : copies.by_copy) {
    if (place.address == address) return variable.copies.at(id).unit;
  }
  return "an unknown file";
}

void read(engine& state, const detail::extent& source, std::size_t offset, void* data, std::size_t size,
          detail::route path) {
  check_access(state, "read", source, offset, size);
  if (size == 0) return;
  registry::variable& variable = registry::variable_at(source.start);
  try {
    if (data == nullptr) throw failure("the destination is a null pointer", cudaErrorInvalidValue);
    if (path.how == detail::manner::everywhere) {
      throw failure("each device has its own value; read one at a time", cudaErrorInvalidValue);
    }
    const visit inside(state.devices, path.stream);
    context& home = inside.home();
    const live_stream stream = inside.examine(path.stream, true).stream;
    home.cuda.check(home.cuda.finish(stream.handle), "finish the stream's work");

    engine_lock lock(state.mutex);
    const bool is_on_device = !resolved(state, lock, home, variable).sites.empty();
    registry::registry::check_range("read", source, offset, size);
    const std::size_t start = source.start.offset + offset;
    const std::vector<std::byte> bytes = is_on_device ? from_device(home, variable, start, size, stream)
                                                      : from_host(home, variable, start, size);
    std::memcpy(data, bytes.data(), size);
  } catch (const failure& cause) {
    blame(state, "read", variable, cause);
  }
}

}  // namespace cuconst::transfer
