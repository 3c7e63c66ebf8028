// Looks into one variable, in steps of rising cost, and stops once the filter has no interest in it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tool/facts/unwrapped.hpp"

namespace cuconst::tool {

struct examination {
  bool written_by_hand = false;   // the host writes several of its copies one by one
  std::optional<variable> facts;  // if it passed the filter
};

// What the rest of the program means for a copy.
struct surroundings {
  std::function<bool(const registered_copy&)> reachable_from_elsewhere;
  unwrapped_files& unwrapped;
  class unread_uploads& uploads;
  class shared_headers& headers;
  std::size_t modules_with_kernels = 0;
  bool is_named_to_repair = false;  // the repair was told this name
};

examination examine(const std::string& name, const std::vector<registered_copy>& copies,
                    const surroundings& around, variable_filter wanted);

// The rest is for the steps of examine.cpp.

using host_action = placeholder_use::form;

struct examined_copy {
  registered_copy origin;
  copy& facts;
  std::vector<placeholder_use> host_uses = {};  // those that reach the copy
  std::vector<placeholder_use> mistakes = {};   // those that reach only the placeholder
  // Of a shared copy: its writes by the files that are not linked with cuconst, each with that file's name.
  std::vector<std::pair<placeholder_use, std::string_view>> unwrapped_writes = {};
  std::vector<device_use> device_uses = {};

  bool host_does(host_action action) const {
    return any(host_uses, [&](const placeholder_use& use) { return use.kind == action; });
  }
  bool host_may_write() const { return host_does(host_action::write) || host_does(host_action::escape); }
  // By its own placeholder, or by that of a copy that is joined with it.
  bool may_be_uploaded() const { return host_may_write() || facts.by_macro.is_written; }
  bool kernel_writes() const {
    const auto writes = [](const device_use& use) { return use.access.writes; };
    return !facts.constant && !facts.read_only && any(device_uses, writes);
  }
};

// kernel_doubts.cpp: drops or marks the uses by kernels that prove nothing.
void doubt_kernel_uses(std::vector<examined_copy>& copies);

// mistakes.cpp: keeps only the uses of the placeholder itself that cannot be what the program means.
void keep_real_mistakes(examined_copy& each);

}  // namespace cuconst::tool
