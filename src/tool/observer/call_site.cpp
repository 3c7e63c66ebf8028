// The loader is asked through dl_iterate_phdr, not dladdr: dladdr waits for any dlopen in progress, whose
// constructors may be calling CUDA and so waiting for the observer.
#include "tool/observer/call_site.hpp"

#include <link.h>
#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "tool/device/nvidia_libraries.hpp"

namespace cuconst::tool::observer {
namespace {

constexpr std::size_t most_frames = 48;
constexpr std::size_t most_stacks = 256;

template <class Visit>
void for_each_loaded_file(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* state) { return int{(*static_cast<Visit*>(state))(*file)}; },
      &visit);
}

struct unwinding {
  std::size_t most = most_frames;
  std::vector<std::uint64_t> addresses = {};
  std::vector<const std::uint64_t*> slots = {};
};

_Unwind_Reason_Code add_frame(_Unwind_Context* frame, void* state) {
  auto& found = *static_cast<unwinding*>(state);
  const std::uint64_t address = _Unwind_GetIP(frame);
  if (address == 0 || found.addresses.size() == found.most) return _URC_END_OF_STACK;
  found.addresses.push_back(address);
  // The return address is looked for just below the caller's part of the stack. Where a processor keeps it
  // elsewhere, a remembered stack merely never matches.
  found.slots.push_back(reinterpret_cast<const std::uint64_t*>(_Unwind_GetCFA(frame)) - 1);
  return _URC_NO_REASON;
}

struct stack_bounds {
  std::uint64_t lowest = 0;
  std::uint64_t end = 0;
};

stack_bounds bounds_of_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uint64_t>(lowest), reinterpret_cast<std::uint64_t>(lowest) + size};
}

}  // namespace

file_address file_address_of(std::uint64_t address) {
  file_address result;
  for_each_loaded_file([&](const dl_phdr_info& file) {
    for (int index = 0; index < file.dlpi_phnum; ++index) {
      const auto& segment = file.dlpi_phdr[index];
      if (segment.p_type == PT_LOAD && address - file.dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        result = {*file.dlpi_name != '\0' ? file.dlpi_name : "/proc/self/exe", address - file.dlpi_addr};
      }
    }
    return !result.file.empty();
  });
  char whole[PATH_MAX];
  if (realpath(result.file.c_str(), whole) != nullptr) result.file = whole;
  return result;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  for_each_loaded_file([&](const dl_phdr_info& file) {
    paths.emplace_back(file.dlpi_name);
    return false;
  });
  return paths;
}

observed_stack in_files(const call_stack& stack) {
  observed_stack frames;
  if (!stack) return frames;
  for (const std::uint64_t address : *stack) frames.push_back(file_address_of(address));
  return frames;
}

bool is_called_by_nvidia(const observed_stack& stack) {
  for (const file_address& frame : stack) {
    const std::string_view name = base_name(frame.file);
    const bool passes_call_on =
        starts_with(name, "libcupti") || starts_with(name, "libcuda.") || starts_with(name, "libcudart");
    if (!passes_call_on) return is_nvidia_library(name);
  }
  return false;
}

bool is_on_own_stack(std::uint64_t start, std::uint64_t size) {
  static thread_local const stack_bounds own = bounds_of_own_stack();
  // A coroutine runs on a stack of its own, outside those bounds.
  const auto top = reinterpret_cast<std::uint64_t>(__builtin_frame_address(0));
  return own.lowest <= top && top <= start && start < own.end && size <= own.end - start;
}

std::vector<return_slot> returns_from_frame_of(std::uint64_t address) {
  constexpr std::size_t deepest = 1024;
  constexpr std::size_t most_returns = 8;
  std::vector<return_slot> returns;
  if (!is_on_own_stack(address, 1)) return returns;
  unwinding found{deepest};
  _Unwind_Backtrace(add_frame, &found);
  // A frame lies below the slot by which its function returns.
  for (std::size_t at = 0; at < found.slots.size() && returns.size() < most_returns; ++at) {
    const auto place = reinterpret_cast<std::uint64_t>(found.slots[at]);
    if (place > address && is_on_own_stack(place, sizeof place) && *found.slots[at] == found.addresses[at])
      returns.push_back({place, found.addresses[at]});
  }
  return returns;
}

[[gnu::noinline]] call_stack stack_recorder::current() {
  const void* top = callback_frame != nullptr ? callback_frame : __builtin_frame_address(0);
  for (const known_stack& each : known_) {
    if (each.top != top) continue;
    std::size_t same = 0;
    while (same < each.slots.size() && *each.slots[same] == (*each.addresses)[same]) ++same;
    if (same == each.slots.size()) return each.addresses;
  }
  unwinding found;
  _Unwind_Backtrace(add_frame, &found);
  const auto is_above_top = [&](const void* slot) { return slot > top; };
  const auto own_frames =
      std::find_if(found.slots.begin(), found.slots.end(), is_above_top) - found.slots.begin();
  found.addresses.erase(found.addresses.begin(), found.addresses.begin() + own_frames);
  found.slots.erase(found.slots.begin(), found.slots.begin() + own_frames);
  if (known_.size() < most_stacks) known_.emplace_back();
  known_stack& fresh = known_[next_to_replace_++ % most_stacks];
  fresh = {top, found.slots, std::make_shared<std::vector<std::uint64_t>>(found.addresses)};
  return fresh.addresses;
}

}  // namespace cuconst::tool::observer
