// The driver speaks of modules, kernels and contexts by handle, and of copies by device address. This learns
// what each stands for from the calls that hand them out, and passes writes and launches on to the context
// that they happen in.
#pragma once

#include <atomic>
#include <map>
#include <unordered_map>

#include "tool/observer/context.hpp"

namespace cuconst::tool::observer {

class tracker {
 public:
  explicit tracker(journal& log) : log_(log) {}

  std::uint64_t revision() const { return revision_; }

  // `code` may be null. A module belongs to a context, but a library has no `owner`.
  void load(handle library, std::unique_ptr<module_image> code, handle owner = nullptr);
  void unload(handle library);
  // A handle that lasts only as long as a context has that context as its `owner`; any other has null.
  void name_module(handle instance, handle library, handle owner);
  void name_kernel(handle function, handle of_module, const char* name, handle owner);
  void name_function(handle function, handle of_kernel, handle owner);
  // Null if the handle is good in any context.
  handle context_of_function(handle function) const;
  // `size` is 0 if the driver was not asked for it.
  void locate(handle in, handle of_module, const char* name, std::uint64_t address, std::uint64_t size);

  // A green context has no variables of its own: it uses those of its device's primary context.
  void share_variables(handle green, handle primary);
  handle owner_of_variables(handle in) const;
  void name_context(handle made, int device) { devices_[made] = device; }
  void end_context(handle gone, stack_recorder& stacks);

  // The part of a range of device memory from the first byte to the last that lie in a copy. May be empty.
  struct range {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
  };
  range followed_part(range whole);
  // Leaves its results alone unless the address lies in a copy.
  void find_copy(std::uint64_t address, observed_copy& copy, std::uint64_t& offset);
  // `bytes` is null if they are unseen.
  void write(range to, const char* bytes, queued_call& call);
  void launch(handle in, handle function, queued_call& call);
  bool knows_kernel(handle function) const { return kernels_.count(function) != 0; }
  bool has_watched_reads(handle in, handle function);
  // A graph's upload to `to` has a bad source. `found` has all but the copy, and counts offsets from `to`.
  void report_source(range to, const hazard& found);

  // The program was given this address, and so can hand it to a kernel.
  void expose(std::uint64_t address);
  bool has_exposed_copies() const { return !exposed_.empty(); }
  // These bytes go to the device. A copy whose address is among them has escaped.
  void search_for_addresses(bytes sent);
  // The same for a launch's arguments. Returns false if their sizes are not known.
  bool search_arguments(handle function, void* const* arguments);
  // A kernel ran whose arguments could not be searched.
  void forget_exposed_copies(caller who);
  // Something ran that may have written any copy.
  void forget_all_copies(caller who);
  // The copies in this range may be written at any time from now on.
  void escape(range whole);
  void escape_exposed_copies();

 private:
  struct loaded_module {
    std::unique_ptr<module_image> code;
    std::unordered_map<std::string, kernel> kernels;
    handle owner = nullptr;
    bool used = false;
  };
  template <class T>
  struct named {
    T* target;
    handle owner;
  };
  struct location {
    handle owner;
    module_image* module;
    std::string name;
    std::uint64_t size;
    context::tracked_copy* copy = nullptr;  // once it was needed
  };

  context& context_of(handle owner);
  template <class Visit>
  void for_each_copy_in(range whole, Visit visit);

  journal& log_;
  std::unordered_map<handle, loaded_module> libraries_;
  std::unordered_map<handle, named<loaded_module>> modules_;
  std::unordered_map<handle, named<const kernel>> kernels_;
  other_contexts values_;
  std::unordered_map<handle, context> contexts_;
  std::unordered_map<handle, int> devices_;
  std::unordered_map<handle, handle> green_contexts_;
  std::map<std::uint64_t, location> locations_;
  std::map<std::uint64_t, location*> exposed_;  // and not yet escaped
  bool exposed_are_forgotten_ = false;
  alignas(64) std::atomic<std::uint64_t> revision_{0};  // every thread reads it, so it has a cache line
};

}  // namespace cuconst::tool::observer
