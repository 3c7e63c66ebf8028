// The driver API takes a module as PTX text, a cubin or a fat binary, and the program may free that at once.
#pragma once

#include <string>

namespace cuconst::tool::observer {

// A copy of the image as a fat binary, which is what the readers of device code take. Empty if the image is
// of none of these kinds.
std::string copy_as_fatbin(const void* image);

}  // namespace cuconst::tool::observer
