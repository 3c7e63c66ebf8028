#include "repair/table.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "names/names.hpp"
#include "repair/hints.hpp"
#include "transfer/loading.hpp"

namespace cuconst::repair {
namespace {

// What __cudaRegisterFatBinary is given; see fatbinary_section.h.
struct fat_binary_wrapper {
  int magic;
  int version;  // 2 after a device link
  const void* code;
};

bool ends_with_component(const std::string& name, const std::string& last) {
  return name.size() > last.size() + 2 &&
         name.compare(name.size() - last.size() - 2, name.npos, "::" + last) == 0;
}

// The runtime is told no file names, so name what a user can search for.
std::string unit_of(const module& owner, const char* device_name) {
  if (owner.linked) return std::string("the -rdc copy ") + device_name;
  if (owner.kernel != nullptr) return "the file of kernel " + names::printed(owner.kernel);
  return "file " + std::to_string(owner.number) + " in link order, which has no kernel";
}

std::atomic<pid_t> maker{0};

// Only now is it known that no plug-in will bring the name.
__attribute__((destructor)) void at_exit() {
  if (maker != getpid()) return;
  transfer::quietly([] {
    const std::lock_guard lock(process_table().mutex);
    process_table().report_unused_names();
  });
}

}  // namespace

table& process_table() {
  static auto* const only = new table(transfer::process_engine());
  return *only;
}

table::table(transfer::engine& engine) : state(engine) {
  maker = getpid();
  if (const char* list = std::getenv("CUCONST_SHARE")) share(names::split_list(list));
}

void table::share_named(module& owner, std::vector<registry::copy*>& added) {
  for (symbol& each : owner.symbols) {
    const auto wanted = names_.find(names::without_spaces(each.described.name));
    if (wanted != names_.end()) wanted->second.matched = true;
    if (each.copy != nullptr || !is_named(each)) continue;
    each.copy = &transfer::announce(state, each.described);
    hints::note_shared(each.described.shadow);
    added.push_back(each.copy);
  }
}

std::vector<registry::copy*> table::share(const std::vector<std::string>& names) {
  for (const std::string& each : names) {
    const std::string key = names::without_spaces(each);
    names_.try_emplace(key.compare(0, 2, "::") == 0 ? key.substr(2) : key, name{each, key == "*"});
  }
  std::vector<registry::copy*> added;
  for (auto& [handle, each] : modules_) {
    if (each.ready) share_named(each, added);
  }
  return added;
}

void table::begin_module(void** handle, const void* wrapper, detail::locate_function locate) {
  const auto& header = *static_cast<const fat_binary_wrapper*>(wrapper);
  module& begun = modules_[handle];
  begun.code = header.code;
  begun.linked = header.version == 2;
  begun.locate = locate;
  begun.number = ++modules_seen_;
}

void table::add_kernel(void** handle, const char* device_name) {
  const auto owner = modules_.find(handle);
  if (owner != modules_.end()) owner->second.kernel = device_name;
}

const symbol* table::add_variable(void** handle, const void* shadow, const char* device_name,
                                  std::size_t size, bool constant) {
  const auto found = modules_.find(handle);
  if (found == modules_.end() || size == 0) return nullptr;
  module& owner = found->second;
  // Under -rdc each file registers an inline variable again.
  for (auto [each, end] = by_shadow_.equal_range(shadow); each != end; ++each) {
    if (each->second->code == owner.code) return each->second;
    if (each->second->described.locate == owner.locate && is_named(*each->second)) {
      warn_once("'" + each->second->described.name +
                "' is inline in two device links of one program, so CUDA "
                "finds only one of its copies; device-link them together, or make it static");
    }
  }
  symbol& added = owner.symbols.emplace_back();
  added.device_name = device_name;
  added.code = owner.code;
  added.linked = owner.linked;
  added.described.name = names::printed(device_name);
  added.described.unit = unit_of(owner, device_name);
  added.described.shadow = shadow;
  added.described.size = size;
  added.described.locate = owner.locate;
  added.described.kernels_may_write = !constant;
  added.described.from = registry::source::repair;
  by_shadow_.emplace(shadow, &added);
  hints::note_variable(shadow);
  return &added;
}

std::vector<registry::copy*> table::finish_module(void** handle) {
  std::vector<registry::copy*> added;
  const auto found = modules_.find(handle);
  if (found == modules_.end()) return added;
  found->second.ready = true;
  share_named(found->second, added);
  return added;
}

void table::remove_module(void** handle) {
  const auto found = modules_.find(handle);
  if (found == modules_.end()) return;
  for (symbol& gone : found->second.symbols) {
    if (gone.copy != nullptr && names_.count(names::without_spaces(gone.described.name)) != 0) {
      shared(gone.described.shadow);  // the last chance to say that its copies differ in size
    }
    auto entry = by_shadow_.equal_range(gone.described.shadow).first;
    while (entry->second != &gone) ++entry;
    by_shadow_.erase(entry);
    if (gone.copy != nullptr) transfer::retire(state, *gone.copy);
  }
  modules_.erase(found);
}

bool table::is_named(const symbol& variable) const {
  return names_.count("*") != 0 || names_.count(names::without_spaces(variable.described.name)) != 0;
}

symbol* table::find(const void* shadow) {
  const auto found = by_shadow_.find(shadow);
  return found != by_shadow_.end() ? found->second : nullptr;
}

symbol* table::find(const registry::variable& variable, std::uint64_t copy) {
  const std::lock_guard lock(state.mutex);
  const auto found = variable.copies.find(copy);
  if (found == variable.copies.end()) return nullptr;
  for (auto [each, end] = by_shadow_.equal_range(found->second.shadow); each != end; ++each) {
    if (each->second->copy == &found->second) return each->second;
  }
  return nullptr;
}

std::vector<const symbol*> table::named(const std::string& text) const {
  std::vector<const symbol*> exact;
  std::vector<const symbol*> in_namespaces;
  for (const auto& [shadow, each] : by_shadow_) {
    if (each->described.name == text || each->device_name == text) exact.push_back(each);
    if (ends_with_component(each->described.name, text)) in_namespaces.push_back(each);
  }
  return exact.empty() ? in_namespaces : exact;
}

registry::variable* table::shared(const void* shadow) {
  const symbol* found = find(shadow);
  if (found == nullptr || found->copy == nullptr) return nullptr;
  registry::variable* variable = found->copy->owner;
  try {
    const std::lock_guard lock(state.mutex);
    variable->check_copies_agree();
    return variable;
  } catch (const error& problem) {
    if (refused_.insert(variable).second)
      transfer::warn(problem.what() + std::string(", so it is not shared"));
    return nullptr;
  }
}

void table::warn_once(const std::string& message) {
  if (said_.insert(message).second) transfer::warn(message);
}

void table::report_unused_names() {
  for (const auto& [key, each] : names_) {
    if (each.matched) continue;
    transfer::warn("'" + each.typed +
                   "' was to be shared, but no relinked file has a variable of that name; give it with its "
                   "namespaces, as `cuconst list` prints it");
  }
}

}  // namespace cuconst::repair
