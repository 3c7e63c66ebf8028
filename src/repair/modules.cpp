// Passes what the wrappers hear about modules and names to the table.
#include <algorithm>

#include "names/names.hpp"
#include "repair/calls.hpp"
#include "repair/table.hpp"
#include "transfer/loading.hpp"

namespace cuconst::detail::repair {
namespace {

using cuconst::repair::process_table;
using cuconst::repair::table;

template <class Change>
void change_table(Change change) noexcept {
  transfer::quietly([&] {
    const std::lock_guard lock(process_table().mutex);
    change(process_table());
  });
}

void activate(const std::vector<registry::copy*>& copies) noexcept {
  transfer::quietly([&] {
    for (registry::copy* each : copies) transfer::activate(process_table().state, *each);
  });
}

}  // namespace

void share(const char* names) noexcept {
  std::vector<registry::copy*> added;
  change_table([&](table& known) {
    std::string list = names;
    std::replace(list.begin(), list.end(), '\n', ',');
    added = known.share(names::split_list(list));
  });
  activate(added);
}

void module_begun(void** handle, const void* wrapper, locate_function locate) noexcept {
  change_table([&](table& known) { known.begin_module(handle, wrapper, locate); });
}

void kernel_added(void** handle, const char* device_name) noexcept {
  change_table([&](table& known) { known.add_kernel(handle, device_name); });
}

bool variable_added(void** handle, const void* shadow, const char* device_name, std::size_t size,
                    bool constant) noexcept {
  bool is_own_and_shared = false;
  change_table([&](table& known) {
    const cuconst::repair::symbol* added = known.add_variable(handle, shadow, device_name, size, constant);
    is_own_and_shared = added != nullptr && !added->linked && known.is_named(*added);
  });
  return is_own_and_shared;
}

void module_ready(void** handle) noexcept {
  std::vector<registry::copy*> added;
  change_table([&](table& known) { added = known.finish_module(handle); });
  activate(added);
}

void module_ending(void** handle) noexcept {
  change_table([&](table& known) { known.remove_module(handle); });
}

}  // namespace cuconst::detail::repair
