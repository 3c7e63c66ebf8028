// The compiled functions behind the public templates. Each makes one call of the table in abi.h, and throws
// cuconst::error unless it is noexcept. They are not inline so that the headers suit -fno-exceptions, and so
// that `cuconst check` can tell a write from a read by the name that is called.
#pragma once

#include <cstddef>
#include <cuconst/detail/runtime.hpp>
#include <cuconst/error.hpp>
#include <cuconst/where.hpp>

namespace CUCONST_DETAIL_NAMESPACE::detail {

using place = cuconst_place;
using extent = cuconst_extent;
using piece = cuconst_piece;

// That of the first engine in the process.
CUCONST_DETAIL_API const cuconst_table& serving_table() noexcept;

CUCONST_DETAIL_API place place_of(const volatile void* address);
CUCONST_DETAIL_API extent find(const char* name, std::size_t length);
CUCONST_DETAIL_API const char* name_of(place start) noexcept;
CUCONST_DETAIL_API void check_type(extent target, std::size_t size, std::size_t alignment);
CUCONST_DETAIL_API void check(const piece& part);
CUCONST_DETAIL_API void check_source(const piece& part);  // the same, and that its bytes are in host memory

CUCONST_DETAIL_API void write(const piece* pieces, std::size_t count, route path);
CUCONST_DETAIL_API void read(extent source, std::size_t offset, void* data, std::size_t size, route path);
CUCONST_DETAIL_API void read_each(extent source, void (*take)(void* taker, const void* bytes), void* taker,
                                  route path);
CUCONST_DETAIL_API void* hold(const piece* pieces, std::size_t count, route path);
CUCONST_DETAIL_API void release(void* claim) noexcept;
CUCONST_DETAIL_API void preload(route path);
CUCONST_DETAIL_API void restore(route path);
CUCONST_DETAIL_API void* attach(cuconst_loaded module, cuconst_image* caller);
CUCONST_DETAIL_API const char* attached_name(void* attachment, std::size_t index) noexcept;
CUCONST_DETAIL_API void detach(void* attachment) noexcept;

CUCONST_DETAIL_API gpu_status copy_to(const volatile void* symbol, const void* source, std::size_t count,
                                      std::size_t offset, gpu_direction kind, route path) noexcept;
CUCONST_DETAIL_API gpu_status copy_from(void* destination, const volatile void* symbol, std::size_t count,
                                        std::size_t offset, gpu_direction kind, route path) noexcept;

}  // namespace CUCONST_DETAIL_NAMESPACE::detail
