// The one engine of a process. It has a file of its own so that tests can link another.
#include "transfer/engine.hpp"

namespace cuconst::transfer {

engine& process_engine() {
  static auto* const only = new engine("libcuda.so.1");
  return *only;
}

}  // namespace cuconst::transfer
