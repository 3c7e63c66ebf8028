// What the macros of declare.hpp expand to.
//
// For `__constant__ int x;` the compiler makes two things in each file: a *copy* in the file's *module* of
// device code, and an ordinary host variable, the *placeholder*. A hidden constructor then registers the
// module with the GPU runtime, which from there on turns the placeholder's address into the copy's. Nothing
// tells the runtime that the x of two files is meant to be one. The macros tell cuconst, in two steps:
//
//   announcement   made before all ordinary static objects: "this placeholder stands for the variable x".
//                  From now on the host can write x, though this copy cannot be reached yet.
//   (the module is registered)
//   activation     another static object: "the runtime can be asked about this copy".
//
// Both are undone in the opposite order, and neither calls the GPU. startup.hpp gets each compiler to keep
// this order.
//
// Projects define macros such as N, size and Type, so every name of one word that declare.hpp brings in ends
// in an underscore. Every kernel file parses this header, so it includes next to nothing, and it compiles as
// C++11.
#pragma once

#include <cuconst/detail/declaration.h>

#include <cuconst/detail/config.hpp>
#include <cuconst/detail/no_extern.hpp>
#include <cuconst/detail/signature.hpp>
#include <cuconst/detail/startup.hpp>

#if CUCONST_DETAIL_HAS_DEVICE_CODE
#define CUCONST_DETAIL_LOCATE &::cuconst_locate_here
#else
#define CUCONST_DETAIL_LOCATE nullptr
#endif

#define CUCONST_DETAIL_FILE_FLAGS                               \
  ((CUCONST_DETAIL_DEVICE_LINKED ? CUCONST_DEVICE_LINKED : 0) | \
   (CUCONST_DETAIL_REGISTERS_LATE ? CUCONST_REGISTERS_LATE : 0))

#pragma pack(push, 8)
extern "C++" {
namespace CUCONST_DETAIL_NAMESPACE {
namespace detail {

class CUCONST_DETAIL_API copy_announcement {
 public:
  copy_announcement(const cuconst_declaration& declared_, const char* signature_) noexcept;
  copy_announcement(const copy_announcement&) = delete;
  copy_announcement& operator=(const copy_announcement&) = delete;
  ~copy_announcement();

 private:
  friend class copy_activation;
  void* copy_;
};

class CUCONST_DETAIL_API copy_activation {
 public:
  explicit copy_activation(const copy_announcement& announced_) noexcept;
  copy_activation(const copy_activation&) = delete;
  copy_activation& operator=(const copy_activation&) = delete;
  ~copy_activation();

 private:
  void* copy_;
};

template <class Type_>
using same_ = Type_;

template <class Type_>
struct traits_ {
  static constexpr bool is_const_ = false;
  static constexpr unsigned flags_ = 0;
};
template <class Type_>
struct traits_<const Type_> : traits_<Type_> {
  static constexpr bool is_const_ = true;
};
template <class Result_, class... Arguments_>
struct traits_<Result_ (*)(Arguments_...)> : traits_<int> {
  static constexpr unsigned flags_ = CUCONST_POINTS_TO_CODE;
};
template <class Type_, size_t Length_>
struct traits_<Type_* [Length_]> : traits_<Type_*> {};

// Searching text in C++11, where a constexpr function has no loops. Halving keeps the recursion shallow.
constexpr bool starts_with_(const char* text_, const char* part_) {
  return *part_ == 0 || (*text_ == *part_ && starts_with_(text_ + 1, part_ + 1));
}
constexpr bool starts_anonymous(const char* text_) {
  return *text_ == '_'   ? starts_with_(text_, "_GLOBAL__N")
         : *text_ == '<' ? starts_with_(text_, "<unnamed>::")
         : *text_ == '?' ? starts_with_(text_, "?A0x")
         : *text_ == '{' ? starts_with_(text_, "{anonymous}")
                         : *text_ == '(' && starts_with_(text_, "(anonymous namespace)");
}
constexpr int count_anonymous(const char* text_, int size_) {
  return size_ == 1
             ? (starts_anonymous(text_) ? 1 : 0)
             : count_anonymous(text_, size_ / 2) + count_anonymous(text_ + size_ / 2, size_ - size_ / 2);
}

template <class Line_>
struct scope_ {
  static constexpr bool is_(Line_*) { return true; }
  static constexpr bool is_(...) { return false; }

  // The macro itself may be in an anonymous namespace, so only those count that the variable adds.
  static constexpr int anonymous_around_macro() {
    return count_anonymous(CUCONST_DETAIL_SIGNATURE, sizeof CUCONST_DETAIL_SIGNATURE);
  }
  template <typename Line_::declared_* variable_>
  static constexpr bool is_anonymous() {
    return count_anonymous(CUCONST_DETAIL_SIGNATURE, sizeof CUCONST_DETAIL_SIGNATURE) >
           anonymous_around_macro();
  }
};

}  // namespace detail
}  // namespace CUCONST_DETAIL_NAMESPACE
}
#pragma pack(pop)

// The checks stand before the variable, so that their messages come before the compiler's own complaints.
#define CUCONST_DETAIL_DEFINE(number, space, flag, type, ...)                                           \
  CUCONST_DETAIL_CHECK(number, type);                                                                   \
  static_assert(                                                                                        \
      CUCONST_DETAIL_IS_BYTES(::cuconst::detail::same_<type>),                                          \
      "cuconst: a shared variable is sent as bytes, so it can have no destructor or virtual function"); \
  static space ::cuconst::detail::same_<type> CUCONST_DETAIL_DECLARATOR(__VA_ARGS__);                   \
  CUCONST_DETAIL_CALL(CUCONST_DETAIL_REGISTER,                                                          \
                      (number, CUCONST_DEFINED_BY_MACRO | (flag),                                       \
                       CUCONST_DETAIL_RESCAN(CUCONST_DETAIL_FIRST(__VA_ARGS__, ~))))

// Any type will do, since CUDA's own calls, which the program already makes, send any type as bytes.
#define CUCONST_DETAIL_SHARE(number, ...)              \
  CUCONST_DETAIL_CHECK(number, decltype(__VA_ARGS__)); \
  CUCONST_DETAIL_NO_EXTERN(number, __VA_ARGS__)        \
  CUCONST_DETAIL_REGISTER(number, 0, __VA_ARGS__)

// A struct that is first mentioned in passing belongs to the enclosing namespace. In a class, the definition
// that follows is therefore another struct, which is how the first assertion knows.
#define CUCONST_DETAIL_CHECK(n, ...)                                                                      \
  using cuconst_mention_##n = struct cuconst_line_##n*;                                                   \
  struct cuconst_line_##n {                                                                               \
    using declared_ = __VA_ARGS__;                                                                        \
  };                                                                                                      \
  static_assert(::cuconst::detail::scope_<cuconst_line_##n>::is_(cuconst_mention_##n()) &&                \
                    !CUCONST_DETAIL_IN_FUNCTION,                                                          \
                "cuconst: this macro cannot stand in a class or a function; move it to namespace scope"); \
  static_assert(!::cuconst::detail::traits_<cuconst_line_##n::declared_>::is_const_,                      \
                "cuconst: a shared variable cannot be const, because its value is folded into the "       \
                "machine code")

#define CUCONST_DETAIL_REGISTER(n, kind, ...)                                                                \
  static_assert(                                                                                             \
      !::cuconst::detail::scope_<cuconst_line_##n>::is_anonymous<CUCONST_DETAIL_ARGUMENT(__VA_ARGS__)>(),    \
      "cuconst: a shared variable cannot be in an anonymous namespace, nor can its type, because that "      \
      "makes it a different variable in each file");                                                         \
  static constexpr ::cuconst_declaration cuconst_declaration_##n CUCONST_DETAIL_FOR_CHECKER = {              \
      (const volatile void*)CUCONST_DETAIL_ADDRESS(__VA_ARGS__),                                             \
      sizeof(cuconst_line_##n::declared_),                                                                   \
      alignof(cuconst_line_##n::declared_),                                                                  \
      ::cuconst::detail::type_signature<cuconst_line_##n::declared_>(),                                      \
      #__VA_ARGS__,                                                                                          \
      __FILE__,                                                                                              \
      CUCONST_DETAIL_UNIT,                                                                                   \
      CUCONST_DETAIL_LOCATE,                                                                                 \
      &CUCONST_DETAIL_IMAGE,                                                                                 \
      __LINE__,                                                                                              \
      (kind) | CUCONST_DETAIL_FILE_FLAGS | ::cuconst::detail::traits_<cuconst_line_##n::declared_>::flags_}; \
  CUCONST_DETAIL_START(                                                                                      \
      n, (cuconst_declaration_##n,                                                                           \
          ::cuconst::detail::named_<cuconst_line_##n>::signature_<CUCONST_DETAIL_ARGUMENT(__VA_ARGS__)>()))
