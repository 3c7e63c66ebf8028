// The device side of one file's modules, unpacked only when a question needs it. Unpacking is most of the
// cost of a large library, so each module is read at most once and only a small summary of it is kept.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tool/device/kernel_uses.hpp"
#include "tool/host/registration.hpp"

namespace cuconst::tool {

struct device_use {
  std::size_t module;  // the kernel's, which under -rdc need not be the variable's
  const std::string* kernel;
  tool::access access;
  bool contested = false;  // as in kernel_uses.hpp
  bool calls_indirectly = false;
  tool::access through_pointer = {};
  bool loads = false;     // it has a read that is no atomic
  bool doubtful = false;  // it is not certain that this instance of the kernel ever runs
  bool idle = false;      // it is certain that it never does
};

struct device_copy {
  bool defined = false;
  bool constant = false;
  std::uint64_t size = 0;
  std::size_t initial = 0;  // as in `copy`
  bool pointed_to = false;
  std::vector<device_use> uses;

  // For a variable whose type does not tell.
  bool may_hold_code() const {
    const auto calls_indirectly = [](const device_use& use) { return use.calls_indirectly; };
    return size % sizeof(void*) == 0 && std::any_of(uses.begin(), uses.end(), calls_indirectly);
  }
};

struct device_module {
  code_form form = code_form::none;
  std::string source;
  std::uint64_t bank_bytes = 0;
  bool has_kernels = false;
  bool is_too_old = false;
  bool is_of_tiles = false;
  std::size_t constants = 0;
  bool uses_stored_addresses = false;  // a kernel uses a variable that is initialised with an address
};

struct device_link {
  std::uint64_t bank_bytes = 0;
  std::vector<std::pair<std::string, std::uint64_t>> constants;  // device names and sizes
  std::vector<std::string> architectures;
};

class device_facts {
 public:
  // `on_unpack` is called before each module is read.
  device_facts(const registrations& registered, std::function<void()> on_unpack);

  const device_module& module(std::size_t index);
  bool is_unpacked(std::size_t index) const { return modules_[index].has_value(); }
  const device_copy& copy(std::size_t module, std::string_view name);

  // Of the device links, which exist only under -rdc.
  const std::vector<device_link>& links();
  bool is_backed(std::string_view name);
  bool link_kept(const std::string& kernel);

 private:
  using copies = std::unordered_map<std::string, device_copy>;

  void read(const std::vector<std::size_t>& group, copies& into);

  const registrations& registered_;
  std::function<void()> on_unpack_;
  std::vector<std::optional<device_module>> modules_;
  std::vector<copies> own_copies_;
  copies linked_copies_;  // of all the -rdc modules, whose names are unique across them
  std::unordered_set<std::string> kernel_names_;
  std::optional<std::vector<device_link>> links_;
  std::unordered_set<std::string> unbacked_;
  std::vector<device_function> linked_functions_;
  std::unordered_set<std::string> linked_names_;
};

}  // namespace cuconst::tool
