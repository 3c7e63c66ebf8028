// An image is an executable or a shared library in this process. Finding a copy's address runs code in its
// image, so the registry follows which image each copy is in and can keep that one from being unloaded.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace cuconst::registry {

struct image_span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::string path;  // empty for the executable
};

// The image that holds an address. Memory outside every image gets a span of one byte with no path.
image_span image_around(const volatile void* address);

// Keeps the image loaded while the result lives, if it is still there. Taking and dropping the result both
// need the dynamic loader's lock, under which plug-ins register, so the caller must hold no lock of ours.
using image_pin = std::shared_ptr<void>;
image_pin pin_image(const std::string& path);

}  // namespace cuconst::registry
