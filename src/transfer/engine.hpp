// The library's state in a process. One mutex guards all of it, and is held while a write is queued, so that
// no copy can be unloaded in the middle. It is let go for whatever may wait for a kernel or for the dynamic
// loader.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "registry/failure.hpp"
#include "registry/registry.hpp"
#include "transfer/contexts.hpp"
#include "transfer/plan.hpp"
#include "transfer/sender.hpp"

namespace cuconst::transfer {

struct engine {
  explicit engine(std::string driver_library);

  std::mutex mutex;
  registry::registry registry;
  contexts devices;
  const bool logging;

  std::condition_variable hold_released;
  std::map<std::thread::id, const hold_state*> waiting;

  // Scratch space, good while the mutex is held.
  plan layout;
  sender courier;
  std::vector<std::byte> payload;
  std::vector<registry::variable*> touched;
};

// Never destroyed, so that writes during exit are safe.
engine& process_engine();

using engine_lock = std::unique_lock<std::mutex>;

// Lets go of a lock for a scope.
class unlocked {
 public:
  explicit unlocked(engine_lock& lock) : lock_(lock) { lock_.unlock(); }
  unlocked(const unlocked&) = delete;
  unlocked& operator=(const unlocked&) = delete;
  ~unlocked() { lock_.lock(); }

 private:
  engine_lock& lock_;
};

// Throws cuconst::error if the process has a second registry.
void check_alone();

// The same, and also if the bytes are not all in `part`. The mutex must not be held.
void check_access(engine& state, const char* verb, const detail::extent& part, std::size_t offset,
                  std::size_t size);

// Throws the cuconst::error for a failure to `verb` the variable. The mutex must not be held.
[[noreturn]] void blame(engine& state, const char* verb, const registry::variable& variable,
                        const registry::failure& cause, const std::string& more = {});

// One line on standard error.
void warn(std::string message) noexcept;

// Runs what may not throw, such as the work of a static constructor, and reports its failure.
template <class Action>
void quietly(Action action) noexcept {
  try {
    action();
  } catch (const std::exception& problem) {
    warn(problem.what());
  }
}

}  // namespace cuconst::transfer
