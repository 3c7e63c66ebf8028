// Everything that the host side of one linked file, or of a set of objects, tells about CUDA variables. The
// registrations and the placeholders' uses are read at once. Debug information and reachability are costly
// and seldom needed, so they are read on first use.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tool/elf/load.hpp"
#include "tool/host/reachability.hpp"
#include "tool/host/uses.hpp"

namespace cuconst::tool {

// A device link has a function for each of its modules, which registers it. These are the modules' ids.
struct link_functions {
  std::unordered_set<std::string_view> exported;   // other files may call this file's
  std::unordered_set<std::string_view> looked_up;  // this file calls whichever the loader finds first
};

class host_code {
 public:
  // Errors name the file.
  explicit host_code(std::unique_ptr<loaded_code> code);

  const registrations& registered() const { return registered_; }
  bool is_linked() const { return code_->is_linked(); }
  // Whether its calls of the runtime go through cuconst's wrappers. Objects that use the macros cannot be
  // linked without them.
  bool is_wrapped() const { return code_->memory().is_wrapped || !registered_.shared.empty(); }
  bool has_symbols() const { return !code_->memory().symbols.empty(); }
  bool has_main() const { return has_main_; }

  // The modules whose device code the fat binary at this address holds: one, or all those built with -rdc.
  std::vector<std::size_t> modules_in(std::uint64_t container) const;

  const std::vector<placeholder_use>& uses_of(std::uint64_t placeholder) const;
  // Finds the uses again, and takes longer over it. What `uses_of` has returned is no longer valid.
  void follow_kept_addresses();
  // What one of its exported functions does with a placeholder or a device address from another file. Nothing
  // if it has no such function.
  std::optional<std::vector<placeholder_use>> uses_after(const hand_over& handed) const;
  // The name by which other files can refer to a placeholder, or nothing.
  std::string_view exported_name(std::uint64_t placeholder) const;
  // The same, or else the name by which this file takes it from another.
  std::string_view linker_name(std::uint64_t placeholder) const;

  link_functions find_link_functions() const;

  liveness liveness_of(std::uint64_t code) { return reach().of(code); }
  // This takes a function that nothing calls as live if it has external linkage.
  bool can_run(std::uint64_t code) { return liveness_of(code) != liveness::dead; }
  bool is_called(std::uint64_t code) { return liveness_of(code) == liveness::called; }
  kernel_launches& launches();
  // Whether it is in the compiler's code that constructs static objects, placeholders among them.
  bool constructs_statics(std::uint64_t code);
  // Null where no function is known.
  const address_range* function_at(std::uint64_t code) const {
    return range_holding(code_->memory().functions, code);
  }
  // Empty in a stripped file.
  std::string_view function_name_at(std::uint64_t code) const;

  // The names that the file was relinked to share, or nothing if it was not relinked with the repair.
  std::optional<std::vector<std::string_view>> shared_names() const;

  // The linked file, or the object, that an address or a module lies in.
  const std::string& file_at(std::uint64_t address) const { return code_->file_at(address); }
  const std::string& file_of(const registered_module& module) const {
    return code_->file_at(module.constructor);
  }
  // A module's source file, as far as the host side tells. Otherwise empty.
  std::string source_of(const registered_module& module);
  // Where it was compiled. Empty without debug information.
  std::string build_folder_of(const registered_module& module) {
    return code_->debug_info_at(module.constructor).build_folder_of(module.constructor);
  }
  declaration declaration_of(std::uint64_t placeholder, const registered_module& module);
  // A line of the program's own: code that comes from CUDA's or cuconst's headers counts as its caller's.
  source_line line_of(std::uint64_t code);
  // The same without looking for callers, for a frame of a call stack. Empty if the line is not the
  // program's.
  source_line own_line_of(std::uint64_t code, std::string_view kernel = {});
  // The part of a variable that holds the byte at `offset`.
  std::optional<field> field_of(std::uint64_t placeholder, const registered_module& module,
                                std::uint64_t offset);
  std::vector<gap> debug_gaps() const { return code_->debug_gaps(); }

 private:
  const reachability& reach();

  std::unique_ptr<loaded_code> code_;
  registrations registered_;
  placeholder_uses uses_;
  bool has_main_ = false;
  kept_address kept_ = kept_address::is_an_escape;
  std::optional<reachability> reachability_;
  std::optional<kernel_launches> launches_;
  std::optional<std::unordered_set<std::uint64_t>> static_constructors_;
  std::unordered_map<std::uint64_t, source_line> lines_of_callers_;  // by function
};

}  // namespace cuconst::tool
