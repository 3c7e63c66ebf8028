// The runtime's C functions take a symbol as a `const void*`, and its templates, which take the variable
// itself, are only in the header that .cu files get. These let any other file pass a variable too. They only
// convert that argument.
#pragma once

#include <cuconst/declare.hpp>
#include <cuconst/detail/calls.hpp>
#include <type_traits>

#if !CUCONST_DETAIL_HAS_DEVICE_CODE && !defined(CUCONST_NO_OVERLOADS)

namespace CUCONST_DETAIL_NAMESPACE::detail {

// Whether the file has the runtime's templates. Their header also lets this call leave out, or add, its
// flags.
#if CUCONST_DETAIL_IS_AMD
#define CUCONST_DETAIL_IN_CXX_API(event) hipEventCreate(event)
#else
#define CUCONST_DETAIL_IN_CXX_API(event) cudaEventCreate(event, 0U)
#endif
template <class Event>
static auto has_templates(int)
    -> decltype(void(CUCONST_DETAIL_IN_CXX_API(static_cast<Event*>(nullptr))), true) {
  return true;
}
template <class Event>
static bool has_templates(long) {
  return false;
}

// A pointer that is no shared variable means what it would without this header.
template <class Type>
static const void* as_symbol(Type& symbol) {
  const void* const address = (const void*)CUCONST_DETAIL_ADDRESS(symbol);
  if constexpr (std::is_convertible_v<Type, const void*>) {
    cuconst_place found{};
    const bool is_by_value = !has_templates<CUCONST_DETAIL_GPU(Event_t)>(0);
    if (is_by_value && serving_table().place_of(address, &found, nullptr) != 0) return symbol;
  }
  return address;
}

// An array converts by itself.
template <class Type>
using if_variable = std::enable_if_t<!std::is_array_v<Type>, gpu_status>;

}  // namespace CUCONST_DETAIL_NAMESPACE::detail

// A call's name stands in parentheses, which keeps a project's function-like macro of that name away.
template <class Type>
static cuconst::detail::if_variable<Type>(CUCONST_DETAIL_GPU(MemcpyToSymbol))(
    Type& symbol, const void* source, size_t count, size_t offset = 0,
    cuconst::detail::gpu_direction kind = cuconst::detail::to_device) {
  return (CUCONST_DETAIL_GPU(MemcpyToSymbol))(cuconst::detail::as_symbol(symbol), source, count, offset,
                                              kind);
}

template <class Type>
static cuconst::detail::if_variable<Type>(CUCONST_DETAIL_GPU(MemcpyToSymbolAsync))(
    Type& symbol, const void* source, size_t count, size_t offset = 0,
    cuconst::detail::gpu_direction kind = cuconst::detail::to_device,
    cuconst::detail::gpu_stream stream = nullptr) {
  return (CUCONST_DETAIL_GPU(MemcpyToSymbolAsync))(cuconst::detail::as_symbol(symbol), source, count, offset,
                                                   kind, stream);
}

template <class Type>
static cuconst::detail::if_variable<Type>(CUCONST_DETAIL_GPU(MemcpyFromSymbol))(
    void* destination, Type& symbol, size_t count, size_t offset = 0,
    cuconst::detail::gpu_direction kind = cuconst::detail::to_host) {
  return (CUCONST_DETAIL_GPU(MemcpyFromSymbol))(destination, cuconst::detail::as_symbol(symbol), count,
                                                offset, kind);
}

template <class Type>
static cuconst::detail::if_variable<Type>(CUCONST_DETAIL_GPU(MemcpyFromSymbolAsync))(
    void* destination, Type& symbol, size_t count, size_t offset = 0,
    cuconst::detail::gpu_direction kind = cuconst::detail::to_host,
    cuconst::detail::gpu_stream stream = nullptr) {
  return (CUCONST_DETAIL_GPU(MemcpyFromSymbolAsync))(destination, cuconst::detail::as_symbol(symbol), count,
                                                     offset, kind, stream);
}

template <class Type>
static cuconst::detail::if_variable<Type>(CUCONST_DETAIL_GPU(GetSymbolSize))(size_t* size, Type& symbol) {
  return (CUCONST_DETAIL_GPU(GetSymbolSize))(size, cuconst::detail::as_symbol(symbol));
}

template <class Type>
static cuconst::detail::if_variable<Type>(CUCONST_DETAIL_GPU(GetSymbolAddress))(void** address,
                                                                                Type& symbol) {
  return (CUCONST_DETAIL_GPU(GetSymbolAddress))(address, cuconst::detail::as_symbol(symbol));
}

#endif
