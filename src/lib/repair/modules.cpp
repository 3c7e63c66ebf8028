// Every variable that a relinked file has registered with its CUDA runtime. Those that the user named are
// given to the engine, which treats them like a macro's. The others can still be named by a string or a
// pointer.
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <vector>

#include "../../names/names.hpp"
#include "../os/os.hpp"
#include "calls.hpp"

namespace CUCONST_LIB {
namespace repair {
namespace {

namespace names = cuconst::names;
using cuconst::detail::serving_table;

// What __cudaRegisterFatBinary is given; see fatbinary_section.h.
struct fat_binary_wrapper {
  int magic;
  int version;  // 2 after a device link
  const void* code;
};

struct module;

struct registered {
  const module* in;
  const void* placeholder;
  std::string name;
  const char* device_name;
  std::size_t size;
  bool is_constant;
  std::string objection;
  void* copy;  // the engine's; null unless it is shared
};

struct module {
  const void* code = nullptr;  // its fat binary
  bool is_device_linked = false;
  cuconst_locate locate = nullptr;
  cuconst_image* image = nullptr;
  const char* kernel = nullptr;
  std::size_t number = 0;
  bool is_ready = false;
  std::deque<registered> variables;
};

// The runtime is told no file names, so this is what a user can search for.
std::string unit_of(const registered& variable) {
  const module& in = *variable.in;
  if (in.is_device_linked) return std::string("the -rdc copy ") + variable.device_name;
  if (in.kernel != nullptr) return "the file of kernel " + names::printed(in.kernel);
  return "file " + std::to_string(in.number) + " in link order, which has no kernel";
}

// Lock `mutex` around every use.
class modules {
 public:
  void share(const std::vector<std::string>& wanted) {
    for (const std::string& each : wanted) {
      const std::string key = names::without_spaces(each);
      names_.try_emplace(key.compare(0, 2, "::") == 0 ? key.substr(2) : key, name{each, key == "*"});
    }
    for (auto& [handle, each] : by_handle_) {
      if (each.is_ready) share_named(each);
    }
  }

  void begin(void** handle, const void* wrapper, cuconst_locate locate, cuconst_image* image) {
    const auto& header = *static_cast<const fat_binary_wrapper*>(wrapper);
    by_handle_[handle] = {header.code, header.version == 2, locate, image,
                          nullptr,     ++modules_seen_,     false,  {}};
  }

  void add_kernel(void** handle, const char* device_name) { by_handle_[handle].kernel = device_name; }

  bool add_variable(void** handle, const void* placeholder, const char* device_name, std::size_t size,
                    bool is_constant) {
    if (size == 0) return false;
    module& in = by_handle_[handle];
    std::string objection;
    for (auto [each, end] = by_placeholder_.equal_range(placeholder); each != end; ++each) {
      // Under -rdc each file registers an inline variable again.
      if (each->second->in->code == in.code) return false;
      if (each->second->in->image != in.image) continue;
      objection = "'" + each->second->name +
                  "' is inline in two device links of one program, so CUDA finds only one of its copies; "
                  "device-link them together, or make it static";
    }
    in.variables.push_back(
        {&in, placeholder, names::printed(device_name), device_name, size, is_constant, objection, nullptr});
    by_placeholder_.emplace(placeholder, &in.variables.back());
    return !in.is_device_linked && is_named(in.variables.back());
  }

  void finish(void** handle) {
    module& in = by_handle_[handle];
    in.is_ready = true;
    share_named(in);
  }

  void remove(void** handle) {
    for (registered& gone : by_handle_[handle].variables) {
      auto entry = by_placeholder_.lower_bound(gone.placeholder);
      while (entry->second != &gone) ++entry;
      by_placeholder_.erase(entry);
      if (gone.copy == nullptr) continue;
      serving_table().deactivate(gone.copy);
      serving_table().retire(gone.copy);
    }
    by_handle_.erase(handle);
  }

  // The engine's `resolve` explains the arguments that CUDA refuses.
  const void* meaning(const void* argument, const cuconst_image* caller) const {
    const void* const pointee = os::pointer_at(argument);
    for (const void* each : {argument, pointee}) {
      if (by_placeholder_.count(each) != 0) return each;
    }
    const void* const meant = named(argument, caller);
    return meant != nullptr ? meant : named(pointee, caller);
  }

  void report_unused_names() const {
    for (const auto& [key, each] : names_) {
      if (each.has_matched) continue;
      warn("'" + each.typed +
           "' was to be shared, but no relinked file has a variable of that name; give it with its "
           "namespaces, as "
           "`cuconst list` prints it");
    }
  }

  std::mutex mutex;

 private:
  struct name {
    std::string typed;
    bool has_matched;
  };

  bool is_named(const registered& variable) const {
    return names_.count("*") != 0 || names_.count(names::without_spaces(variable.name)) != 0;
  }

  void share_named(module& in) {
    for (registered& each : in.variables) {
      const auto wanted = names_.find(names::without_spaces(each.name));
      if (wanted != names_.end()) wanted->second.has_matched = true;
      if (each.copy != nullptr || !is_named(each)) continue;
      const std::string unit = unit_of(each);
      const unsigned space = each.is_constant ? CUCONST_IN_CONSTANT : CUCONST_IN_GLOBAL;
      const unsigned flags = space | (in.is_device_linked ? unsigned{CUCONST_DEVICE_LINKED} : 0U);
      const cuconst_declaration declared{
          each.placeholder, each.size, 0, "",   each.name.c_str(), "", unit.c_str(),
          in.locate,        in.image,  0, flags};
      each.copy = serving_table().announce_named(&declared, each.objection.c_str());
      if (each.copy != nullptr) serving_table().activate(each.copy);
    }
  }

  // The placeholder of the one variable that the text at this address names, or null.
  const void* named(const void* address, const cuconst_image* caller) const {
    const std::string text(os::name_at(static_cast<const char*>(address)));
    if (text.empty()) return nullptr;
    std::vector<const registered*> matches;
    names::fit best = names::fit::without_namespaces;
    for (const auto& [placeholder, each] : by_placeholder_) {
      const names::fit found = each->device_name == text ? names::fit::whole : names::match(text, each->name);
      if (found > best) matches.clear();
      if (found >= best) matches.push_back(each);
      best = std::max(best, found);
    }
    if (matches.empty()) return nullptr;

    const registered& first = *matches.front();
    const auto is_sibling = [&](const registered* each) {
      return each == &first ||
             (each->copy != nullptr && each->name == first.name && each->size == first.size);
    };
    if (std::all_of(matches.begin(), matches.end(), is_sibling)) {
      // Any copy of a shared variable will do, but the caller's runtime may know only its own.
      const auto own = std::find_if(matches.begin(), matches.end(),
                                    [&](const registered* each) { return each->in->image == caller; });
      return (own != matches.end() ? **own : first).placeholder;
    }
    std::set<std::string> candidates;
    for (const registered* each : matches) candidates.insert("'" + each->name + "' in " + unit_of(*each));
    std::string list;
    for (const std::string& each : candidates) list += (list.empty() ? "" : "; ") + each;
    warn_once("repair " + text, "the string \"" + text + "\" is ambiguous, for it names " + list +
                                    ". Qualify it or pass the variable itself; if they are copies of one "
                                    "variable, add it to --share");
    return nullptr;
  }

  std::map<std::string, name> names_;  // without spaces
  std::map<void**, module> by_handle_;
  std::multimap<const void*, registered*> by_placeholder_;
  std::size_t modules_seen_ = 0;
};

// Set once this image's repair serves the process. It is never destroyed.
modules* known = nullptr;
pid_t maker = 0;

modules& the_modules() {
  static modules* const only = [] {
    const auto unlock = [] { known->mutex.unlock(); };
    known = new modules;
    maker = getpid();
    os::around_fork([] { known->mutex.lock(); }, unlock, unlock);
    known->share(names::split_list(os::setting("CUCONST_SHARE")));
    return known;
  }();
  return *only;
}

template <class Use>
void with_modules(Use use) noexcept {
  quietly([&] {
    const std::lock_guard lock(the_modules().mutex);
    use(the_modules());
  });
}

// Only now is it known that no plug-in will bring the name.
__attribute__((destructor)) void at_exit() {
  if (maker == getpid()) with_modules([](const modules& all) { all.report_unused_names(); });
}

cuconst::detail::repair_calls make_calls() {
  cuconst::detail::repair_calls calls{};
  calls.meaning = [](const void* argument, const cuconst_image* caller) {
    const void* meant = nullptr;
    with_modules([&](const modules& all) { meant = all.meaning(argument, caller); });
    return meant;
  };
  calls.share = [](const char* lines) {
    with_modules([=](modules& all) {
      std::string list = lines;
      std::replace(list.begin(), list.end(), '\n', ',');
      all.share(names::split_list(list));
    });
  };
  calls.module_begun = [](void** handle, const void* wrapper, cuconst_locate locate, cuconst_image* image) {
    with_modules([=](modules& all) { all.begin(handle, wrapper, locate, image); });
  };
  calls.kernel_added = [](void** handle, const char* name) {
    with_modules([=](modules& all) { all.add_kernel(handle, name); });
  };
  calls.variable_added = [](void** handle, const void* placeholder, const char* name, std::size_t size,
                            bool is_constant) {
    bool is_own_and_shared = false;
    with_modules([&](modules& all) {
      is_own_and_shared = all.add_variable(handle, placeholder, name, size, is_constant);
    });
    return is_own_and_shared;
  };
  calls.module_ready = [](void** handle) { with_modules([=](modules& all) { all.finish(handle); }); };
  calls.module_ending = [](void** handle) { with_modules([=](modules& all) { all.remove(handle); }); };
  return calls;
}

}  // namespace
}  // namespace repair
}  // namespace CUCONST_LIB

const cuconst::detail::repair_calls& cuconst::detail::serving_repair() noexcept {
  static const repair_calls own = cuconst_lib::repair::make_calls();
  return *static_cast<const repair_calls*>(serving_table().first_repair(&own));
}
