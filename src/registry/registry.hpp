// Which shared variables exist, and which copies each has. Every file that includes a declaration adds one
// copy, known by its shadow: the host variable that stands for it. The registry makes no CUDA call and has no
// lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuconst/detail/calls.hpp>
#include <cuconst/detail/registration.hpp>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "registry/image.hpp"

namespace cuconst::registry {

struct copy;
struct variable;

struct image {
  image_span span;
  std::map<std::uint64_t, copy*> copies;
  bool started = false;    // its -rdc module is registered
  std::thread::id closer;  // the thread that is unloading it, if any

  // For pin_image. Empty while the image is being closed, when opening it could run its constructors again.
  std::string path_to_pin() const { return closer == std::thread::id() ? span.path : ""; }
};

// Who registered a copy. The repair's variables are apart from the macros', even where they have one shadow.
enum class source { macro, repair };

struct description {
  std::string name;
  std::string file;  // base name of the declaring file; empty if unknown
  int line = 0;
  std::string unit;  // the file that has this copy
  const void* shadow = nullptr;
  std::size_t size = 0;
  std::size_t alignment = 1;
  detail::locate_function locate = nullptr;  // null for a placeholder
  bool linked = false;                       // built with -rdc, so not usable before its image has started
  bool kernels_may_write = false;
  source from = source::macro;
};

description describe(const detail::declaration& declared);

struct copy : description {
  std::uint64_t id = 0;  // from 1, never reused
  variable* owner = nullptr;
  image* home = nullptr;
  bool active = false;  // its module is registered with the CUDA runtime
};

struct variable {
  std::size_t index = 0;
  std::string name;
  std::string file;
  int line = 0;
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool kernels_may_write = false;
  bool has_clashed = false;  // with another variable of its name, at one host address
  std::map<std::uint64_t, copy> copies;
  std::size_t misfits = 0;       // copies of another size or alignment
  std::uint64_t revision = 1;    // changes with the set of active copies
  std::uint64_t generation = 0;  // changes when it comes back with another size

  std::string title() const;  // 'taps' (filter.cuh:7)
  void check_copies_agree() const;
};

inline variable& variable_at(const detail::place& place) { return *static_cast<variable*>(place.variable); }

// A variable outlives its copies, so that handles stay good and a reloaded plug-in finds the value.
class registry {
 public:
  copy& add(description described);
  void remove(copy& gone);
  static void set_active(copy& changed, bool active);

  image* image_at(const volatile void* address);
  std::deque<variable>& variables() { return variables_; }

  // The byte of a macro's variable that a host address stands for; the variable is null if there is none.
  detail::place place_of(const volatile void* address) const;
  variable& find(std::string_view name) const;

  // These throw cuconst::error if the access is not possible.
  static void check_range(const char* verb, const detail::extent& part, std::size_t offset, std::size_t size);
  void check(const detail::piece& part) const;

 private:
  struct shadow_entry {
    variable* owner;
    std::size_t size;
    std::size_t users;  // under -rdc many files have one shadow
  };

  variable& variable_for(const description& described);

  std::deque<variable> variables_;
  std::map<std::pair<std::string, std::string>, variable*> by_name_;
  std::map<std::uintptr_t, shadow_entry> by_shadow_;
  std::map<std::uintptr_t, image> images_;  // by the end of their span
  std::uint64_t next_id_ = 1;
};

}  // namespace cuconst::registry
