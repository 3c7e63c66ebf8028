// The opt-in write: one kernel stores a value to many addresses, with a block for each. It is written in PTX
// and compiled by the driver, so the library needs no nvcc and runs on any card.
#pragma once

#include <cstddef>

#include "transfer/driver.hpp"

namespace cuconst::transfer {

// The kernel's one parameter.
struct scatter_block {
  static constexpr std::size_t most_targets = 64;
  static constexpr std::size_t small_size = 1024;  // a shorter parameter launches faster

  CUdeviceptr source;  // 0 if the value is in `value`
  unsigned long long size;
  CUdeviceptr targets[most_targets];
  std::byte value[4096 - 16 - 8 * most_targets];
};

class scatter_kernels {
 public:
  // Loads them into the current context. The driver may open its compiler for this, so hold no lock.
  static scatter_kernels load(const driver& cuda);
  void unload(const driver& cuda) const { cuda.unload_module(module_); }
  bool loaded() const { return module_ != nullptr; }

  void launch(const driver& cuda, scatter_block& block, unsigned target_count, CUstream stream) const;

 private:
  CUmodule module_ = nullptr;
  CUfunction small_ = nullptr;
  CUfunction large_ = nullptr;
};

}  // namespace cuconst::transfer
