// Handles to shared variables, to pass, store and return. A handle outlives the file in which it was made.
#pragma once

#include <cstddef>
#include <cuconst/detail/calls.hpp>
#include <cuconst/where.hpp>
#include <string_view>

namespace CUCONST_DETAIL_NAMESPACE {

// A shared variable, member or element of type T. set, get and hold all take one.
template <class Type>
class symbol {
 public:
  // Refers to nothing. Using it throws.
  symbol() = default;

 private:
  friend struct detail::access;
  explicit symbol(const detail::extent& target) noexcept : inner_(target) {}
  detail::extent inner_{};
};

// The same without a type.
class any_symbol {
 public:
  any_symbol() = default;
  template <class Type>
  any_symbol(symbol<Type> typed) noexcept : inner_(detail::access::inner(typed)) {}

  // The qualified name of the variable.
  const char* name() const noexcept { return detail::name_of(inner_.start); }
  std::size_t size() const noexcept { return inner_.size; }

  // Like set and get, for bytes in host memory. They throw if the bytes do not fit.
  void write(const void* source, std::size_t bytes, std::size_t offset = 0, where to = {}) const {
    const detail::piece part{inner_, offset, source, bytes, source};
    detail::check_source(part);
    detail::write(&part, 1, detail::access::inner(to));
  }
  void read(void* destination, std::size_t bytes, std::size_t offset = 0, where from = {}) const {
    detail::read(inner_, offset, destination, bytes, detail::access::inner(from));
  }

  // Throws unless T has the variable's size and no stricter alignment.
  template <class Type>
  symbol<Type> as() const {
    detail::check_type(inner_, sizeof(Type), alignof(Type));
    return detail::access::make<symbol<Type>>(inner_);
  }

 private:
  friend struct detail::access;
  explicit any_symbol(const detail::extent& target) noexcept : inner_(target) {}
  detail::extent inner_{};
};

// Throws if `target` is not a shared variable or a part of one. Makes no CUDA call.
template <class Type>
symbol<Type> ref(Type& target) {
  return detail::access::make<symbol<Type>>(
      detail::extent{detail::place_of(CUCONST_DETAIL_ADDRESS(target)), sizeof(Type)});
}
template <class Type>
void ref(const Type&&) = delete;

// Takes a qualified name, such as "sim::params". Throws unless exactly one variable has it. Makes no CUDA
// call.
inline any_symbol find(std::string_view name) {
  return detail::access::make<any_symbol>(detail::find(name.data(), name.size()));
}

}  // namespace CUCONST_DETAIL_NAMESPACE
