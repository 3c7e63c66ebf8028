// cuconst::get and cuconst::reduce.
#include <cstring>

#include "engine.hpp"
#include "order.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

// These need the turn.

vector<address> copies_of(const variable_state& here, const range& part) {
  require_code(here);
  if (part.end > here.size) fail_because("it was loaded again with another size", code::invalid_value);
  vector<address> starts;
  for (std::size_t i = 0; i < here.copy_count(); ++i) starts.push_back(here.sites[i].start);
  return starts;
}

// With no copy on the device, the value is what a file that is loaded now would get.
bytes from_host(engine& engine, variable_state& here, const range& part) {
  bytes value(part.size());
  if (!here.value.written.covers(part)) {
    if (!initial_on_host(engine, here, part, value.data()))
      fail_because("no module that has it is loaded, and the host has not written it", code::invalid_symbol);
  }
  fetch_to_host(here);
  put_written(here.value, part, value.data());
  return value;
}

// Puts the first copy's bytes in `value`, and returns the site of one that differs, or 0.
address read_and_compare(engine& engine, variable_state& here, const range& part, bytes& value) {
  const vector<address> copies = copies_of(here, part);
  if (copies.empty()) return value = from_host(engine, here, part), 0;
  value.resize(part.size());
  address odd = 0;
  download_each(*here.device, copies, part, [&](const range& stretch, const std::byte* data) {
    std::memcpy(&value[stretch.first - part.first], data, stretch.size());
    for (std::size_t i = 1; i < copies.size() && odd == 0; ++i) {
      if (std::memcmp(data, data + i * stretch.size(), stretch.size()) != 0) odd = copies[i];
    }
  });
  return odd;
}

// Checks the range, waits for the stream, and calls steps(here, part) in the right context.
template <class Steps>
void reading(engine& engine, const extent& source, std::size_t offset, std::size_t size,
             const cuconst_route& path, Steps steps) {
  {
    const std::lock_guard lock(engine.mutex);
    registry::check_range("read", source, offset, size);
  }
  if (size == 0) return;
  try {
    if (path.how == CUCONST_EVERYWHERE)
      fail_because("each device has its own value; read one at a time", code::invalid_value);
    const in_context inside(engine, path);
    engine.driver().finish(lane(engine.driver(), inside, path.stream, true).handle);
    const std::size_t first = source.start.offset + offset;
    steps(inside.state_of(variable_of(source)), range{first, first + size});
  } catch (const failure& cause) {
    rethrow_as("read " + variable_of(source).title, cause);
  }
}

}  // namespace

void read(engine& engine, const extent& source, std::size_t offset, void* data, std::size_t size,
          const cuconst_route& path) {
  reading(engine, source, offset, size, path, [&](variable_state& here, const range& part) {
    if (data == nullptr) fail_because("the destination is a null pointer", code::invalid_value);
    find_some_copy(engine, here, path.caller);
    bytes value;
    confirm_at_rest(engine, here, [&]() -> std::string {
      const address odd = read_and_compare(engine, here, part, value);
      if (odd == 0) return "";
      return "its copies in " + unit_of(engine, here, here.sites[0].start) + " and " +
             unit_of(engine, here, odd) + " disagree; if kernels write it, read it with cuconst::reduce";
    });
    std::memcpy(data, value.data(), size);
  });
}

vector<bytes> read_each(engine& engine, const extent& source, const cuconst_route& path) {
  vector<bytes> all;
  reading(engine, source, 0, source.size, path, [&](variable_state& here, const range& part) {
    const turn mine(engine, here, {reach::everything, path.caller});
    for (const address each : copies_of(here, part)) {
      here.device->copy_now(number(all.push_back(bytes(part.size())).data()), each + part.first, part.size(),
                            gpu::direction::download);
    }
    if (all.empty()) all.push_back(from_host(engine, here, part));
  });
  return all;
}

}  // namespace CUCONST_LIB
