// What the observer needs to know about the process that it lives in: which file an address belongs to, and
// which code made the current call.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tool/run/journal.hpp"

namespace cuconst::tool::observer {

// The file is empty if the address lies in none.
file_address file_address_of(std::uint64_t address);

// The paths of the shared libraries that are loaded.
std::vector<std::string> loaded_libraries();

// Return addresses, innermost first.
using call_stack = std::shared_ptr<const std::vector<std::uint64_t>>;

// Unwinding through the driver costs more than the write that it describes, so stacks are remembered. One is
// used again if its return addresses still lie in the same places.
class stack_recorder {
 public:
  call_stack current();

 private:
  struct known_stack {
    const void* top = nullptr;
    std::vector<const std::uint64_t*> slots;
    call_stack addresses;
  };

  std::vector<known_stack> known_;
  std::size_t next_to_replace_ = 0;
};

}  // namespace cuconst::tool::observer
