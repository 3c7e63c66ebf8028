// Whether anything can run a given piece of host code. A header's `static` setter, getter or kernel is
// compiled into every file that includes it, used or not. Taken at face value, the unused ones would make
// every copy look written, or make a kernel that nobody launches look like a victim.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "tool/host/registration.hpp"

namespace cuconst::tool {

// How sure it is that a function is meant to run, from most to least.
enum class liveness : std::uint8_t {
  called,      // direct calls lead to it from `main` or an initialiser or, with no `main`, from an export
  pointed_to,  // the chain has a pointer in it, as to a callback or in a table of virtual functions
  exported,    // the chain starts at an executable's export, which a library or dlsym may call
  external,    // it starts at a function that has external linkage, and that nothing in the file calls
  dead,
};

class reachability {
 public:
  reachability(const image& in, const registrations& registered);

  // Of the function that holds `code`; `called` if none is known. Registering a kernel is no use of it, and
  // nor is its stub's external linkage.
  liveness of(std::uint64_t code) const;

 private:
  const std::vector<address_range>& functions_;
  std::vector<liveness> levels_;
};

// The same for kernels. A launch calls a stub, which is the host function that stands for the kernel.
class kernel_launches {
 public:
  kernel_launches(const registrations& registered, const reachability& reach, bool is_linked);

  // 0 if the kernel is not registered.
  std::uint64_t stub_of(std::size_t module, const std::string& kernel);
  // Whether host code that can run launches the kernel or takes its address.
  bool is_launched(std::size_t module, const std::string& kernel);
  bool has_any() const { return surest_ != liveness::dead; }
  // Whether a kernel is launched only by functions that nothing calls, for all their external linkage. That
  // is never so in objects, which may have callers that were not named, or in a file that launches nothing
  // else.
  bool is_uncalled(std::uint64_t stub) const;

 private:
  const registrations& registered_;
  const reachability& reach_;
  bool is_linked_;
  liveness surest_ = liveness::dead;  // of all the stubs
  std::unordered_map<std::size_t, std::unordered_map<std::string_view, std::uint64_t>> stubs_;  // by module
};

}  // namespace cuconst::tool
