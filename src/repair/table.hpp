// Every variable that a relinked file has registered with its CUDA runtime. Those that the user named are
// also entered in the registry, so the library's write path serves them.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "transfer/engine.hpp"

namespace cuconst::repair {

struct symbol {
  registry::description described;
  const char* device_name = nullptr;
  const void* code = nullptr;      // the module's fat binary
  bool linked = false;             // built with -rdc
  registry::copy* copy = nullptr;  // null unless it is shared
  std::vector<std::byte> initial;  // read when first needed
};

struct module {
  const void* code = nullptr;
  bool linked = false;
  detail::locate_function locate = nullptr;
  std::size_t number = 0;
  const char* kernel = nullptr;
  bool ready = false;
  std::deque<symbol> symbols;
};

// A device address that the program got for a shared variable.
struct taken_address {
  const void* shadow;
  CUdeviceptr begin;
  std::shared_ptr<transfer::context> home;
};

// Lock `mutex` around every use, and before the engine's.
class table {
 public:
  explicit table(transfer::engine& engine);

  // These two return the copies that became shared. Activate them after letting go of the mutex.
  std::vector<registry::copy*> share(const std::vector<std::string>& names);
  std::vector<registry::copy*> finish_module(void** handle);

  void begin_module(void** handle, const void* wrapper, detail::locate_function locate);
  void add_kernel(void** handle, const char* device_name);
  const symbol* add_variable(void** handle, const void* shadow, const char* device_name, std::size_t size,
                             bool constant);
  void remove_module(void** handle);

  bool is_named(const symbol& variable) const;
  symbol* find(const void* shadow);
  symbol* find(const registry::variable& variable, std::uint64_t copy);
  std::vector<const symbol*> named(const std::string& text) const;

  // Null unless the symbol is shared and its copies have one size. Says once if they do not.
  registry::variable* shared(const void* shadow);

  void warn_once(const std::string& message);
  void report_unused_names();

  std::mutex mutex;
  transfer::engine& state;
  std::map<CUdeviceptr, taken_address> addresses;  // by their end

 private:
  void share_named(module& owner, std::vector<registry::copy*>& added);

  struct name {
    std::string typed;
    bool matched;
  };
  std::map<std::string, name> names_;  // without spaces
  std::unordered_map<void**, module> modules_;
  std::unordered_multimap<const void*, symbol*> by_shadow_;
  std::set<std::string> said_;
  std::set<const registry::variable*> refused_;
  std::size_t modules_seen_ = 0;
};

// Never destroyed.
table& process_table();

}  // namespace cuconst::repair
