// No call gives an image's size, so it is worked out as the driver must. The driver has accepted the image,
// so its headers are sound.
#include "tool/observer/loaded_image.hpp"

#include <cstring>

#include "tool/device/cubin.hpp"
#include "tool/device/fatbin.hpp"

namespace cuconst::tool::observer {

std::string copy_as_fatbin(const void* image) {
  const char* start = static_cast<const char*>(image);
  if (is_fatbin({start, 4})) return {start, fatbin_size({start, fatbin_header_size})};
  if (const std::uint64_t size = cubin_size(image)) return fatbin_of(fatbin_entry::cubin, {start, size});
  if (std::strstr(start, ".version") == nullptr) return {};
  return fatbin_of(fatbin_entry::ptx, {start, std::strlen(start) + 1});
}

}  // namespace cuconst::tool::observer
