// A number for a name, on which a module's compiler and the library agree. It is FNV-1a, and skips spaces.
#pragma once

#include <cuconst/detail/config.hpp>

extern "C++" {
namespace cuconst_module {

#if CUCONST_DETAIL_IS_MODULE
__host__ __device__
#endif
    constexpr unsigned long long
    text_hash(const char* text_, unsigned long long so_far = 0xcbf29ce484222325) {
  return *text_ == 0 ? so_far
         : *text_ == ' '
             ? text_hash(text_ + 1, so_far)
             : text_hash(text_ + 1, (so_far ^ static_cast<unsigned char>(*text_)) * 0x100000001b3);
}

}  // namespace cuconst_module
}
