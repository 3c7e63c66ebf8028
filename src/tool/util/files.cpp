// Paths.
#include "tool/util/files.hpp"

#include <filesystem>

namespace cuconst::tool {

std::string identity_of(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path whole = std::filesystem::absolute(path, failure);
  const std::filesystem::path real = std::filesystem::weakly_canonical(whole, failure);
  return failure ? whole : real;
}

}  // namespace cuconst::tool
