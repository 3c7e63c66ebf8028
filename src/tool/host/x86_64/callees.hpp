// Tells which function a call goes to. An import or a symbol has a name. In a stripped file with the static
// CUDA runtime nothing has, but each of the runtime's functions refers to its own name as a string, for the
// profiler's sake. cuconst's wrappers have no names there either. The linker leads all of the program's own
// references to them, so only a wrapper can take the address of the function that it wraps, and it does so
// first of all, to see whether the runtime has it.
#pragma once

#include <unordered_map>

#include "tool/elf/image.hpp"
#include "tool/host/known_calls.hpp"
#include "tool/host/registration.hpp"

namespace cuconst::tool::x86_64 {

struct callee {
  const runtime_function* runtime = nullptr;
  std::uint64_t body = 0;             // where its code is, past any linker stub; 0 if that is in another file
  std::string_view imported_as = {};  // if it is
  bool returns = true;
  bool harmless = false;
  bool launches = false;                // it stands for a kernel
  bool is_cuda_template = false;        // by its name, the template around cudaGetSymbolAddress or cudaMalloc
  bool keeps_registers = false;         // all of them, as a profiler's hook does
  bool ignores_first_argument = false;  // as an empty constructor and std::array::size do with `this`
};

class callee_finder {
 public:
  callee_finder(const image& in, const registrations& registered);

  const callee& at(std::uint64_t address);

 private:
  std::uint64_t past_stub(std::uint64_t address) const;
  const runtime_function* by_own_name(std::uint64_t start) const;
  const runtime_function* by_name(std::uint64_t start) const;
  const runtime_function* wrapped_by(std::uint64_t start) const;

  const image& image_;
  std::vector<std::uint64_t> stubs_;  // sorted
  std::unordered_map<std::uint64_t, callee> known_;
};

// The first call on each path from `start`, other than a harmless one.
std::vector<const callee*> next_calls(const image& in, callee_finder& callees, std::uint64_t start);

}  // namespace cuconst::tool::x86_64
