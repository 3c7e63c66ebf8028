// Without -rdc, nvcc gives an extern declaration a copy that the host can never reach, and only warns.
// CUCONST_DETAIL_NO_EXTERN stops the build if such a variable is shared.
//
// C++ cannot ask whether a variable is defined, but the target of an alias must be. nvcc looks a target up at
// global scope alone, so the alias is in a template that is instantiated only for a variable there. For any
// other, the writes fail and `cuconst check` reports it. The device pass does this, since it drops host code
// and so leaves no trace.
#pragma once

#include <cuconst/detail/config.hpp>

#if defined(__NVCC_DIAG_PRAGMA_SUPPORT__) && defined(__GNUC__) && CUCONST_DETAIL_IS_DEVICE_PASS && \
    !CUCONST_DETAIL_DEVICE_LINKED
extern "C++" {
namespace CUCONST_DETAIL_NAMESPACE {
namespace detail {

// Whether the text is this name, one word, and then the bracket that ends a signature.
constexpr bool is_last_word(const char* text_, const char* name_) {
  return *name_ == 0 ? *text_ == ']'
                     : *text_ == *name_ && *name_ != ':' && *name_ != '<' && *name_ != '[' && *name_ != '.' &&
                           is_last_word(text_ + 1, name_ + 1);
}
constexpr bool ends_in_address(const char* signature_, int start_, const char* name_) {
  return start_ > 0 && signature_[start_ - 1] == '&' && is_last_word(signature_ + start_, name_);
}

// A global variable's signature ends in "&name]". `size_` counts the name's NUL. A very long name would
// exceed the compiler's limit on recursion.
template <class Type_, Type_* variable_>
constexpr bool is_global(const char* name_, int size_) {
  return size_ < 128 &&
         ends_in_address(CUCONST_DETAIL_SIGNATURE, int{sizeof CUCONST_DETAIL_SIGNATURE} - size_ - 1, name_);
}

}  // namespace detail
}  // namespace CUCONST_DETAIL_NAMESPACE
}

// The pragmas put the alias on a line of its own, which nvcc quotes in its message. In an anonymous namespace
// nvcc refuses any such alias.
// clang-format off
#define CUCONST_DETAIL_NO_EXTERN(n, ...)                                                                    \
  extern "C++" {                                                                                            \
  template <bool, class = void>                                                                             \
  struct cuconst_alias_##n {};                                                                              \
  template <class Unused_>                                                                                  \
  struct cuconst_alias_##n<true, Unused_> {                                                                 \
    __attribute__((__unused__)) static void declare_() {                                                    \
      _Pragma("nv_diagnostic push")                                                                         \
      extern char cuconst_cannot_share_an_extern_without_rdc__add_rdc_or_declare_it_static_##n              \
          __attribute__((__alias__(#__VA_ARGS__), __unused__));                                             \
      _Pragma("nv_diagnostic pop")                                                                          \
    }                                                                                                       \
  };                                                                                                        \
  template struct cuconst_alias_##n<                                                                        \
      ::cuconst::detail::scope_<cuconst_line_##n>::anonymous_around_macro() == 0 &&                         \
      ::cuconst::detail::is_global<cuconst_line_##n::declared_, CUCONST_DETAIL_ARGUMENT(__VA_ARGS__)>(      \
          #__VA_ARGS__, sizeof #__VA_ARGS__)>;                                                              \
  }
// clang-format on
#else
#define CUCONST_DETAIL_NO_EXTERN(n, ...)
#endif
