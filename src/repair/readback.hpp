// Kernels in each file change their own copy of a __device__ variable. To tell which one they did, each copy
// is compared with what it would hold had they not: the baseline where the host wrote, and the initial value
// elsewhere.
#pragma once

#include <cstddef>
#include <vector>

#include "repair/table.hpp"

namespace cuconst::repair {

struct read_request {
  registry::variable* variable;
  std::size_t offset;
  std::size_t count;
  CUstream stream;
};

// The address of the bytes in the changed copy, or 0 if the caller's own will do. Waits for the stream. Hold
// no lock. Throws a failure, also if several copies changed.
CUdeviceptr changed_copy(table& known, const transfer::visit& inside, const read_request& request);

}  // namespace cuconst::repair
