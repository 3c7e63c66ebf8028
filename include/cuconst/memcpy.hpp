// Stand-ins for cudaMemcpyToSymbol and its family that reach every copy. They have CUDA's arguments, order
// and error codes, never throw, and leave cudaGetLastError alone. A symbol that is not shared is
// cudaErrorInvalidSymbol. The cause of a failure goes to standard error, once.
#pragma once

#include <cstddef>
#include <cuconst/detail/calls.hpp>
#include <cuconst/symbol.hpp>
#include <cuconst/where.hpp>
#include <type_traits>

namespace CUCONST_DETAIL_NAMESPACE {
namespace detail {

// As in CUDA, a `const void*` is the symbol's address and anything else is the symbol.
template <class Type>
const volatile void* symbol_address(const Type& symbol) noexcept {
  static_assert(!std::is_convertible_v<Type, any_symbol>,
                "cuconst: a handle is no CUDA symbol; use cuconst::set or any_symbol::write");
  if constexpr (std::is_same_v<Type, const void*>) {
    return symbol;
  } else {
    return CUCONST_DETAIL_ADDRESS(symbol);
  }
}

}  // namespace detail

template <class Type, bool PerThread = CUCONST_DETAIL_PER_THREAD>
detail::gpu_status memcpy_to_symbol(const Type& symbol, const void* src, std::size_t count,
                                    std::size_t offset = 0,
                                    detail::gpu_direction kind = detail::to_device) noexcept {
  return detail::copy_to(detail::symbol_address(symbol), src, count, offset, kind,
                         detail::route_of<PerThread>(nullptr, CUCONST_WAIT));
}

// As in CUDA, a source in pinned or device memory is read when the stream gets there, and a graph reads any
// source at each replay.
template <class Type, bool PerThread = CUCONST_DETAIL_PER_THREAD>
detail::gpu_status memcpy_to_symbol_async(const Type& symbol, const void* src, std::size_t count,
                                          std::size_t offset = 0,
                                          detail::gpu_direction kind = detail::to_device,
                                          detail::gpu_stream stream = nullptr) noexcept {
  return detail::copy_to(detail::symbol_address(symbol), src, count, offset, kind,
                         detail::route_of<PerThread>(stream, CUCONST_IN_ORDER));
}

template <class Type, bool PerThread = CUCONST_DETAIL_PER_THREAD>
detail::gpu_status memcpy_from_symbol(void* dst, const Type& symbol, std::size_t count,
                                      std::size_t offset = 0,
                                      detail::gpu_direction kind = detail::to_host) noexcept {
  return detail::copy_from(dst, detail::symbol_address(symbol), count, offset, kind,
                           detail::route_of<PerThread>(nullptr, CUCONST_WAIT));
}

template <class Type, bool PerThread = CUCONST_DETAIL_PER_THREAD>
detail::gpu_status memcpy_from_symbol_async(void* dst, const Type& symbol, std::size_t count,
                                            std::size_t offset = 0,
                                            detail::gpu_direction kind = detail::to_host,
                                            detail::gpu_stream stream = nullptr) noexcept {
  return detail::copy_from(dst, detail::symbol_address(symbol), count, offset, kind,
                           detail::route_of<PerThread>(stream, CUCONST_IN_ORDER));
}

}  // namespace CUCONST_DETAIL_NAMESPACE
