#include "registry/image.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

namespace cuconst::registry {

image_span image_around(const volatile void* address) {
  struct search {
    std::uintptr_t begin;
    std::uintptr_t end;
    const char* path;
  };
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  search found{wanted, wanted + 1, ""};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        search whole{UINTPTR_MAX, 0, info->dlpi_name};
        for (int i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD) continue;
          whole.begin = std::min<std::uintptr_t>(whole.begin, info->dlpi_addr + segment.p_vaddr);
          whole.end =
              std::max<std::uintptr_t>(whole.end, info->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        }
        search& result = *static_cast<search*>(data);
        if (result.begin < whole.begin || result.begin >= whole.end) return 0;
        result = whole;
        return 1;
      },
      &found);
  return {found.begin, found.end, found.path != nullptr ? found.path : ""};
}

image_pin pin_image(const std::string& path) {
  void* handle = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? image_pin(handle, dlclose) : nullptr;
}

}  // namespace cuconst::registry
