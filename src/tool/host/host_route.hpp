// How host code reaches a copy.
#pragma once

#include <cstdint>

namespace cuconst::tool {

enum class host_route : std::uint8_t {
  symbol,          // cudaMemcpyToSymbol or one of its kin gets the variable, directly or not
  device_address,  // the address that cudaGetSymbolAddress gave is used, or goes out of sight
  library,         // cuconst::set, cuconst::reduce or the like gets it
  unknown,         // the placeholder's address goes out of sight
};

}  // namespace cuconst::tool
