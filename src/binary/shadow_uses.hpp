// What host code does with each shadow, and so with the copy that it stands for. Every mention of a shadow's
// address is followed through registers, stack slots and wrappers to the runtime call that takes it. A
// mention that cannot be followed to the end is an escape: the copy may be written.
#pragma once

#include <unordered_map>
#include <vector>

#include "binary/registration.hpp"

namespace cuconst::binary {

struct shadow_use {
  enum class form { write, read, escape };

  form kind;
  std::uint64_t code;  // the call, in the function that names the shadow; 0 for a pointer in data
};

using shadow_uses = std::unordered_map<std::uint64_t, std::vector<shadow_use>>;

// By the shadow's address. A shadow that only its registration mentions has no entry.
shadow_uses find_shadow_uses(const image& in, const std::vector<address_range>& functions,
                             const registrations& registered);

}  // namespace cuconst::binary
