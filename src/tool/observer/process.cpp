// Most transfers of a program have nothing to do with its variables, so the source is read only for the part
// that lands in a copy.
#include "tool/observer/process.hpp"

#include <cuda.h>

namespace cuconst::tool::observer {
namespace {

// Structures and tables of pointers are small, and bulk data is not worth searching for addresses.
constexpr std::uint64_t largest_searched_upload = 4096;

std::optional<bytes> packed_arguments(void* const* extra) {
  const void* buffer = nullptr;
  const std::size_t* size = nullptr;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const std::size_t*>(extra[1]);
  }
  return buffer != nullptr && size != nullptr ? std::optional(bytes(buffer, *size)) : std::nullopt;
}

}  // namespace

void observed_process::end_context(handle gone) {
  green_devices.erase(gone);
  copies.end_context(gone);
}

void observed_process::note_kernel(handle function, std::string_view name) {
  if (starts_with(name, "cuconst_scatter_")) {
    engine_kernels_.insert(function);
  } else {
    engine_kernels_.erase(function);
  }
}

call_stack observed_process::new_refused_call(int status, std::uint64_t argument) {
  // A loop can pass ever new pointers. And once the runtime is unloading, at exit, no kernel misses a value.
  constexpr std::size_t most_at_one_place = 32;
  constexpr int runtime_is_unloading = 4;
  if (status == runtime_is_unloading) return nullptr;
  call_stack stack = stacks_.current();
  std::set<std::uint64_t>& seen = refused_calls_[{*stack, status}];
  return seen.size() < most_at_one_place && seen.insert(argument).second ? stack : nullptr;
}

void observed_process::report(observed_call what, const call_stack& stack) {
  for (const std::uint64_t address : *stack) what.stack.push_back(file_address_of(address));
  log_.add(what);
}

kernel_launch observed_process::launch_of(handle in, handle function, void* const* arguments,
                                          void* const* extra) {
  kernel_launch launch{in, function};
  launch.by_engine = !engine_kernels_.empty() && engine_kernels_.count(function) != 0;
  if (!copies.has_exposed_copies()) return launch;
  if (const auto packed = packed_arguments(extra)) {
    copies.search_for_addresses(*packed);
  } else {
    launch.blind = !copies.search_arguments(function, arguments);
  }
  return launch;
}

void observed_process::perform(const work& what, caller& who, host_memory::moment when) {
  if (const auto* copy = std::get_if<transfer>(&what)) {
    perform(*copy, who, when);
  } else if (const auto* launch = std::get_if<kernel_launch>(&what)) {
    if (!launch->by_engine) {
      ++log_.totals().launches;
      ++who.launches;
    }
    if (launch->blind) copies.forget_exposed_copies(who);
    if (launch->judged) copies.launch(launch->context, launch->function, who);
  } else {
    memory.expect_host_function();
  }
}

void observed_process::perform(const transfer& what, caller who, host_memory::moment when) {
  if (when != host_memory::moment::now) memory.expect_write(what.to);
  const std::uint64_t followed = copies.followed_part(what.extent()).size;
  const bool small = what.width >= sizeof(void*) && what.width <= largest_searched_upload;
  if (what.kind == transfer::source::memory && small && copies.has_exposed_copies()) {
    const char* bytes = memory.read(what.from, what.width, host_memory::moment::now);
    if (bytes != nullptr) copies.search_for_addresses({bytes, what.width});
  }
  if (followed == 0) return;
  const origin from{who, when == host_memory::moment::replay ? what.stack : stacks_.current()};
  for (std::uint64_t row = 0; row < what.rows; ++row) {
    const tracker::range part = copies.followed_part({what.to + row * what.to_pitch, what.width});
    if (part.size != 0) copies.write(part, bytes_of(what, row, part, when), from);
  }
}

const char* observed_process::bytes_of(const transfer& what, std::uint64_t row, tracker::range part,
                                       host_memory::moment when) {
  const std::uint64_t skipped = part.start - (what.to + row * what.to_pitch);
  if (what.kind == transfer::source::unseen) return nullptr;
  if (what.kind == transfer::source::memory) {
    return memory.read(what.from + row * what.from_pitch + skipped, part.size, when);
  }
  pattern_.resize(part.size);
  for (std::uint64_t at = 0; at < part.size; ++at) {
    pattern_[at] = static_cast<char>(what.from >> (skipped + at) % 8 * 8);
  }
  return pattern_.data();
}

void observed_process::remember_stack(work_list& what) {
  for (work& each : what) {
    auto* copy = std::get_if<transfer>(&each);
    if (copy != nullptr && !copy->stack && copies.followed_part(copy->extent()).size != 0) {
      copy->stack = stacks_.current();
    }
  }
}

void observed_process::lose_sight_of(const work_list& what) {
  for (const work& each : what) {
    if (const auto* copy = std::get_if<transfer>(&each)) copies.escape(copy->extent());
    const auto* launch = std::get_if<kernel_launch>(&each);
    if (launch != nullptr && launch->blind) copies.escape_exposed_copies();
  }
}

}  // namespace cuconst::tool::observer
