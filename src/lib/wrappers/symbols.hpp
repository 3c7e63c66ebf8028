// What a symbol argument stands for.
#pragma once

#include <atomic>

#include "wrap.hpp"

namespace CUCONST_LIB {
namespace wrappers {

// Working that out takes system calls, so the symbols that the runtime has accepted as they are are
// remembered.
class symbol_argument : public cuconst_symbol {
 public:
  explicit symbol_argument(const void* argument) : cuconst_symbol{nullptr, argument, 0}, argument_(argument) {
    if (!is_plain(argument))
      static_cast<cuconst_symbol&>(*this) = serving_table().resolve(argument, &CUCONST_DETAIL_IMAGE);
  }

  // Whether it is known to be a symbol that is not shared.
  static bool is_plain(const void* argument) {
    return accepted(argument).load(std::memory_order_relaxed) == argument &&
           !shortcuts().may_be_placeholder(number(argument));
  }

  bool is_shared() const { return variable != nullptr; }

  // Takes and returns the status of the runtime's call with `placeholder`.
  status after(status of_runtime) const {
    if (of_runtime == success && placeholder == argument_)
      accepted(argument_).store(argument_, std::memory_order_relaxed);
    return of_runtime;
  }

  // The code with which this copy of a shared variable is refused, or 0. CUDA lets some run past the end.
  // `wrong_way` is the direction that has the host at the variable's end.
  int objection(size_t count, size_t offset, direction_t kind, direction_t wrong_way) const {
    if (offset > size || count > size - offset) return code::invalid_value;
    return kind == wrong_way || kind == CUCONST_DETAIL_GPU(MemcpyHostToHost) ? code::invalid_direction : 0;
  }

  status find_address(void** result) const {
    if (!is_shared()) return after(real_symbol_address(result, placeholder));
    if (result == nullptr) return noted(code::invalid_value);
    const int code = serving_table().address_of(variable, placeholder, &CUCONST_DETAIL_IMAGE, result);
    if (!is_runtimes_own(code) || placeholder == nullptr) return noted(code);
    const status own = real_symbol_address(result, placeholder);
    return own != success ? own : noted(code);
  }

  status find_size(size_t* result) const {
    if (!is_shared() || placeholder != nullptr) return after(real_symbol_size(result, placeholder));
    if (result == nullptr) return noted(code::invalid_value);
    *result = size;
    return success;
  }

 private:
  static std::atomic<const void*>& accepted(const void* argument) {
    static std::atomic<const void*> recent[256];
    return recent[number(argument) * 0x9E3779B97F4A7C15U >> 56];
  }

  const void* argument_;
};

}  // namespace wrappers
}  // namespace CUCONST_LIB
