// How the library's own code fails. The cause is known where it happens and the variable further up, so a
// `failure` holds the first and becomes a cuconst::error once it has met the second.
#pragma once

#include <cuconst/error.hpp>
#include <stdexcept>
#include <string>

namespace cuconst::registry {

struct failure : std::runtime_error {
  failure(const std::string& cause, cudaError_t status) : std::runtime_error(cause), code(status) {}
  cudaError_t code;
};

[[noreturn]] void refuse(const std::string& message, cudaError_t code);

}  // namespace cuconst::registry
