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

observed_stack in_files(const call_stack& stack);

// Whether the code that called CUDA is in one of NVIDIA's own libraries, such as cuBLAS.
bool is_called_by_nvidia(const observed_stack& stack);

// Whether these bytes are in a live frame of this thread's stack, and so can be read.
bool is_on_own_stack(std::uint64_t start, std::uint64_t size);

// A word of a stack that holds a return address, for as long as its function has not returned.
struct return_slot {
  std::uint64_t place;
  std::uint64_t value;
};

// Those of the function whose frame has `address`, and of its nearest callers. None if no frame of this
// thread has it.
std::vector<return_slot> returns_from_frame_of(std::uint64_t address);

// While CUPTI is calling the observer, the frame of that call. Stacks leave out what lies below it, so that
// one place in the program has one stack.
inline thread_local const void* callback_frame = nullptr;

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
