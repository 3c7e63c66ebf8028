// Turns a typed target and value into bytes, and refuses at compile time the pairs that make no sense.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cuconst/detail/calls.hpp>
#include <cuconst/symbol.hpp>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

namespace CUCONST_DETAIL_NAMESPACE::detail {

template <class Type>
struct target_traits {
  using type = Type;
  static constexpr bool is_handle = false;
};
template <class Type>
struct target_traits<symbol<Type>> {
  using type = Type;
  static constexpr bool is_handle = true;
};
template <class Type>
struct target_traits<const symbol<Type>> : target_traits<symbol<Type>> {};

// The type of the variable behind an argument that is that variable or a handle to it.
template <class Target>
using type_of = std::remove_volatile_t<typename target_traits<std::remove_reference_t<Target>>::type>;

// T with its arrays turned into std::array, which a function can return.
template <class Type>
struct value_traits {
  using type = Type;
  using element = void;
};
template <class Type, std::size_t Length>
struct value_traits<Type[Length]> {
  using element = typename value_traits<std::remove_cv_t<Type>>::type;
  using type = std::array<element, Length>;
};
template <class Type, std::size_t Length>
struct value_traits<std::array<Type, Length>> : value_traits<Type[Length]> {};

template <class Type>
using value_of = typename value_traits<std::remove_cv_t<Type>>::type;

// True if the array T is made of Elements, at any depth.
template <class Type, class Element>
constexpr bool is_made_of() {
  using inner = typename value_traits<Type>::element;
  if constexpr (std::is_void_v<inner>) {
    return false;
  } else {
    return std::is_same_v<inner, value_of<Element>> || is_made_of<inner, Element>();
  }
}

template <class Range, class = void>
struct range_traits {
  using element = void;
};
template <class Range>
struct range_traits<Range, std::void_t<decltype(std::data(std::declval<const Range&>())),
                                       decltype(std::size(std::declval<const Range&>()))>> {
  using element = std::remove_pointer_t<decltype(std::data(std::declval<const Range&>()))>;
};

// A class such as __half, which converts to integers too.
template <class Value, class = void>
inline constexpr bool is_like_float = false;
template <class Value>
inline constexpr bool
    is_like_float<Value, std::void_t<decltype(std::declval<const Value&>().operator float())>> = true;

template <class Type, class Value>
inline constexpr bool is_right_kind = std::is_convertible_v<const Value&, Type> &&
                                      (!std::is_integral_v<Type> || std::is_integral_v<Value> ||
                                       std::is_enum_v<Value> ||
                                       (std::is_class_v<Value> && !is_like_float<Value>));

// The arguments of set(target, array, count). Converting to them makes that form a worse match than
// set(target, array, 0), where 0 is a stream, and for any other number it is the only one.
struct array_count {
  array_count(std::size_t number) noexcept : value(number) {}
  std::size_t value;
};

template <class Target>
struct array_start {
  template <class Element, std::size_t Length, std::enable_if_t<is_made_of<Target, Element>(), int> = 0>
  array_start(const Element (&array)[Length]) noexcept : data(array), element_size(sizeof(Element)) {}
  const void* data;
  std::size_t element_size;
};

template <class Target>
extent extent_of(Target&& target) {
  static_assert(!std::is_same_v<std::remove_cv_t<type_of<Target>>, any_symbol>,
                "cuconst: an any_symbol has no type; use its as<T>(), write() or read()");
  if constexpr (target_traits<std::remove_reference_t<Target>>::is_handle) {
    return access::inner(target);
  } else {
    static_assert(std::is_lvalue_reference_v<Target>,
                  "cuconst: the target must be the shared variable itself, not its address or a temporary");
    static_assert(CUCONST_DETAIL_IS_BYTES(std::remove_reference_t<Target>),
                  "cuconst: the target is sent as bytes, so it can have no destructor or virtual function");
    return {place_of(CUCONST_DETAIL_ADDRESS(target)), sizeof(target)};
  }
}

// Calls `use` with the piece that writes `value` to `target`, and returns its result.
template <class Target, class Value, class Use>
auto with_piece(Target&& target, const Value& value, Use use) {
  using Type = value_of<type_of<Target>>;
  static_assert(!std::is_const_v<type_of<Target>>, "cuconst: the target is const, so it cannot be written");
  const extent to = extent_of(std::forward<Target>(target));
  if constexpr (std::is_same_v<Type, value_of<Value>>) {
    const volatile void* bytes = CUCONST_DETAIL_ADDRESS(value);
    return use(piece{to, 0, const_cast<const void*>(bytes), sizeof(Value), bytes});
  } else if constexpr (!std::is_void_v<typename value_traits<Type>::element>) {
    using element = typename range_traits<Value>::element;
    static_assert(is_made_of<Type, element>(),
                  "cuconst: the value has the wrong kind; an array takes a braced list or a contiguous range "
                  "of its own element type");
    return use(piece{to, 0, std::data(value), std::size(value) * sizeof(element), std::data(value)});
  } else {
    static_assert(
        is_right_kind<Type, Value>,
        "cuconst: the value has the wrong kind for this variable; convert it yourself if you mean it");
    const Type converted = static_cast<Type>(value);
    return use(piece{to, 0, CUCONST_DETAIL_ADDRESS(converted), sizeof(Type), CUCONST_DETAIL_ADDRESS(value)});
  }
}

template <class Target>
void write_elements(Target&& target, const void* first, std::size_t count, std::size_t element_size,
                    where to) {
  static_assert(!std::is_const_v<type_of<Target>>, "cuconst: the target is const, so it cannot be written");
  const std::size_t size = count <= SIZE_MAX / element_size ? count * element_size : SIZE_MAX;
  const piece part{extent_of(std::forward<Target>(target)), 0, first, size, first};
  check_source(part);
  write(&part, 1, access::inner(to));
}

// For a value that is read back. It goes on the heap, since it may be larger than the stack, and T need not
// have a default constructor.
template <class Type>
struct room_for {
  Type& value() { return *std::launder(reinterpret_cast<Type*>(bytes)); }
  alignas(Type) unsigned char bytes[sizeof(Type)];
};

template <class Type, class Operation>
void fold(Type& total, const Type& next, Operation& operation) {
  if constexpr (std::is_void_v<typename value_traits<Type>::element>) {
    total = static_cast<Type>(operation(total, next));
  } else {
    for (std::size_t i = 0; i < total.size(); ++i) fold(total[i], next[i], operation);
  }
}

}  // namespace CUCONST_DETAIL_NAMESPACE::detail
