#include "registry/failure.hpp"

namespace cuconst {

error::~error() = default;

void registry::refuse(const std::string& message, cudaError_t code) {
  throw error(("cuconst: " + message).c_str(), code);
}

}  // namespace cuconst
