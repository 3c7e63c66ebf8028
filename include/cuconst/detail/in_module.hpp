// What the macros of declare.hpp expand to in a module that the program loads for itself, as from NVRTC.
// There is no host code, so they only see to it that cuconst::attach can find the variable. NVRTC has no
// system headers.
//
// The driver finds a variable by its mangled name. That of a static variable in a namespace has a part that
// nobody can predict, and that of a template's instance may be beyond src/lib/registry/module_names.cpp. So
// CUCONST leaves out `static`, and CUCONST_SHARE adds a *finder*: a kernel, named after the macro's argument,
// that reports where the variable is.
#pragma once

#include <cuconst/detail/config.hpp>
#include <cuconst/detail/text_hash.hpp>

extern "C++" {
namespace cuconst_module {

template <class Type_>
using same_ = Type_;

// Only its name counts. The memory is two of these words: the address and the size.
template <unsigned long long hash_>
struct place_;
using word_ = unsigned long long;

}  // namespace cuconst_module
}

// Several parts of one module may include the header.
#if CUCONST_DETAIL_DEVICE_LINKED && CUCONST_DETAIL_HAS_CXX17
#define CUCONST_DETAIL_LINKAGE inline
#else
#define CUCONST_DETAIL_LINKAGE
#endif

#define CUCONST_DETAIL_DEFINE(number, space, flag, type, ...)                                        \
  extern "C++" {                                                                                     \
  CUCONST_DETAIL_LINKAGE space ::cuconst_module::same_<type> CUCONST_DETAIL_DECLARATOR(__VA_ARGS__); \
  }                                                                                                  \
  static_assert(true, "this takes the semicolon")

// Each linked part would have its own copy of a static variable, and only one could be found. So two parts
// with this macro fail to link, on a function whose name says what to do.
#if CUCONST_DETAIL_DEVICE_LINKED
#define CUCONST_DETAIL_ONE_PART(...)                                                            \
  __device__ void cuconst_share_is_in_two_parts__use_CUCONST_or_extern_with_CUCONST_NO_FINDERS( \
      CUCONST_DETAIL_PLACE(__VA_ARGS__)*) {}
#else
#define CUCONST_DETAIL_ONE_PART(...)
#endif

// A template's instance is compiled after the program's own kernels. So it moves none of their data.
#define CUCONST_DETAIL_PLACE(...) ::cuconst_module::place_<::cuconst_module::text_hash(#__VA_ARGS__)>
#ifdef CUCONST_NO_FINDERS
#define CUCONST_DETAIL_SHARE(number, ...) static_assert(true, "this takes the semicolon")
#else
#define CUCONST_DETAIL_SHARE(number, ...)                                                                \
  extern "C++" {                                                                                         \
  template <int>                                                                                         \
  __global__ void cuconst_finder(CUCONST_DETAIL_PLACE(__VA_ARGS__) * result_) {                          \
    reinterpret_cast<::cuconst_module::word_*>(result_)[0] =                                             \
        reinterpret_cast<::cuconst_module::word_>(&reinterpret_cast<const volatile char&>(__VA_ARGS__)); \
    reinterpret_cast<::cuconst_module::word_*>(result_)[1] = sizeof(__VA_ARGS__);                        \
  }                                                                                                      \
  CUCONST_DETAIL_ONE_PART(__VA_ARGS__)                                                                   \
  template __global__ void cuconst_finder<0>(CUCONST_DETAIL_PLACE(__VA_ARGS__) *);                       \
  }                                                                                                      \
  static_assert(true, "this takes the semicolon")
#endif
