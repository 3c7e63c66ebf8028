// Which shared variables exist, and which copies each has. Every file that includes a declaration adds one
// copy, known by its placeholder. include/cuconst/detail/registration.hpp explains how they get here, and
// src/names/grouping.hpp which of them are one variable. The registry knows no GPU and has no lock of its
// own.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>

#include "../../names/grouping.hpp"
#include "../os/os.hpp"
#include "../pointers.hpp"
#include "../shortcuts.hpp"

namespace CUCONST_LIB {

namespace names = cuconst::names;
using extent = cuconst_extent;
using piece = cuconst_piece;

struct attached_module;
struct variable;

// Stands for the image of every attached module.
inline cuconst_image attached_image{1};

// What the driver may know a variable of a module by. include/cuconst/detail/in_module.hpp explains finders.
struct module_name {
  std::string mangled;
  bool is_of_finder = false;
};

// The likeliest first.
vector<module_name> module_names(const variable& of);

// An executable or shared library that has copies.
struct image {
  cuconst_image* stub = nullptr;
  os::image_span span;
  std::size_t copies = 0;
  std::size_t awaited = 0;    // copies with storage that have not been activated yet
  bool has_stopped = false;   // its late modules may be gone
  std::uintptr_t closer = 0;  // the thread that is unloading it

  // Until then its runtime should be left alone: CUDA 12's static one ignores every module that is registered
  // after its first call.
  bool has_started() const { return stub->has_started_ != 0 && awaited == 0; }
};

struct copy {
  std::uint64_t id = 0;  // never reused
  variable* owner = nullptr;
  image* in = nullptr;
  const void* placeholder = nullptr;
  std::size_t size = 0;
  std::size_t alignment = 0;        // 0 if it is not known
  cuconst_locate locate = nullptr;  // null if its file has no device code
  unsigned flags = 0;               // of its declaration
  std::string unit;                 // the file that has it
  std::string objection;            // why the variable cannot be used while this copy is loaded
  bool is_active = false;

  // An attached copy has these in place of `locate`, and its module's address stands for a placeholder.
  shared_ptr<attached_module> module;
  module_name name_in_module;

  bool has(unsigned flag) const { return (flags & flag) != 0; }
  bool has_storage() const { return locate != nullptr || module != nullptr; }
};

// It outlives its copies, so that handles stay good and a reloaded plug-in finds the value.
struct variable {
  // These five never change.
  std::size_t index = 0;
  std::string name;
  std::string macro_scope;  // the namespaces around its first macro
  std::string macro_argument;
  std::string title;  // 'taps' (filter.cuh:7)

  std::string header;      // empty if only the repair shares it
  std::list<copy> copies;  // in the order of their ids
  std::size_t size = 0;
  std::size_t alignment = 0;
  unsigned spaces = 0;                     // CUCONST_IN_CONSTANT and CUCONST_IN_GLOBAL, of all its copies
  std::size_t odd_copies = 0;              // that have another shape or an objection
  std::atomic<std::uint64_t> revision{1};  // changes with the set of active copies
  std::uint64_t generation = 0;            // changes when it comes back with another size

  // Throws a failure if there are odd copies.
  void check_usable() const;
  // The repair knows variables only by name, so it takes copies of different sizes for unrelated. Says so
  // once.
  bool is_left_apart() const;
};

inline variable& variable_of(const extent& part) { return *static_cast<variable*>(part.start.variable); }

class registry {
 public:
  // A macro's copy, and one that the repair shares by the name in `declared.written_`.
  copy& add(const cuconst_declaration& declared, const char* signature);
  copy& add_named(const cuconst_declaration& declared, const char* objection);
  // An attached module's, which is active at once.
  copy& add_attached(variable& owner, const shared_ptr<attached_module>& module, const module_name& name);
  void remove(copy& gone);

  // Null if it has no copy.
  image* image_of(const cuconst_image* stub);
  image* image_at(const void* address);
  const vector<unique_ptr<variable>>& variables() const { return variables_; }

  // What a placeholder, or a byte in one, stands for. The variable is null if it is not shared.
  cuconst_place place_of(const volatile void* address) const;
  cuconst_symbol symbol_at(const void* address, const cuconst_image* caller) const;
  cuconst_symbol symbol_named(std::string_view text, const cuconst_image* caller);

  // These throw a failure that says what is wrong.
  variable& find(std::string_view name);
  static void check_range(const char* verb, const extent& part, std::size_t offset, std::size_t size);
  void check(const piece& part) const;

 private:
  struct placeholder_entry {
    variable* owner = nullptr;
    std::size_t size = 0;
    const cuconst_image* known_to = nullptr;  // the image whose runtime has registered it
    std::size_t users = 0;                    // under -rdc many files may have one placeholder

    variable* owner_in_use() const { return users != 0 ? owner : nullptr; }
  };

  variable& variable_at(std::size_t group, const std::string& name);
  variable& variable_of_macro(const names::origin& from, variable* at_placeholder, std::string& objection);
  variable& variable_of_repair(const std::string& name, std::size_t size, variable* at_placeholder);
  variable* known_to_repair(const std::string& name);
  copy& add_declared(variable& owner, const cuconst_declaration& declared, placeholder_entry& entry,
                     std::string objection);
  void remove_declared(const copy& gone);
  vector<variable*> named(std::string_view text, names::fit wanted);

  names::grouping groups_;
  vector<unique_ptr<variable>> variables_;  // one for each group
  name_map of_the_repair_;                  // a variable's index, by its name without spaces
  map<std::uintptr_t, placeholder_entry> by_placeholder_;
  map<const cuconst_image*, image> images_;
  image of_modules_{&attached_image, {}};
  std::uint64_t next_id_ = 1;
};

}  // namespace CUCONST_LIB
