// A copy while it is being examined, and the steps of examine.cpp that have files of their own.
#pragma once

#include <algorithm>
#include <vector>

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

using host_action = placeholder_use::form;

struct examined_copy {
  registered_copy origin;
  tool::copy facts;
  std::vector<placeholder_use> host_uses = {};  // those that reach the copy
  std::vector<placeholder_use> mistakes = {};   // those that reach only the placeholder
  std::vector<device_use> device_uses = {};
  bool is_pointed_to = false;  // another variable starts with its address, and kernels may follow that

  bool host_does(host_action action) const {
    return any(host_uses, [&](const placeholder_use& use) { return use.kind == action; });
  }
  bool host_may_write() const { return host_does(host_action::write) || host_does(host_action::escape); }
  // By its own placeholder, or by that of a copy that is joined with it.
  bool may_be_uploaded() const { return host_may_write() || facts.by_macro.is_written; }
  bool is_used() const { return !device_uses.empty() || host_does(host_action::read); }
  bool kernel_writes(bool possibly) const {
    const auto writes = [&](const device_use& use) {
      return use.access.writes || (possibly && use.access.unknown);
    };
    return !facts.constant && !facts.read_only && any(device_uses, writes);
  }
};

// kernel_doubts.cpp: drops or marks the uses by kernels that prove nothing.
void doubt_kernel_uses(std::vector<examined_copy>& copies);

// suspicion.cpp, which explains each.
bool is_written_by_hand(const std::vector<examined_copy>& copies);
bool mark_copies_in_doubt(std::vector<examined_copy>& copies);
bool is_suspect_by_itself(const std::vector<examined_copy>& copies);
bool host_leaves_doubt(const std::vector<examined_copy>& copies);
bool kernels_leave_doubt(const std::vector<examined_copy>& copies);

// mistakes.cpp: keeps only the uses of the placeholder itself that cannot be what the program means.
void keep_real_mistakes(examined_copy& each);

}  // namespace cuconst::tool
