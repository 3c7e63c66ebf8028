// How each compiler is made to tell a variable's name and type. src/names/identity.cpp reads these texts.
#pragma once

#include <cuconst/detail/config.hpp>

extern "C++" {
namespace CUCONST_DETAIL_NAMESPACE {
namespace detail {

template <class Type_>
constexpr const char* type_signature() {
  return CUCONST_DETAIL_SIGNATURE;
}

// named_<Line_>::signature_<&variable>() returns a text that holds the variable's qualified name. `Line_`
// stands in for the variable's type, whose name would be in the way.
#if defined(__clang__) && defined(__ELF__) && !CUCONST_DETAIL_IS_DEVICE_PASS
// clang leaves inline namespaces out of a function's signature, but not out of a mangled name. So a function
// is declared, and the assembler defines its symbol as text: that very symbol's name. This takes no
// instruction, so it suits any processor.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-internal"
template <class Line_>
struct CUCONST_DETAIL_HIDDEN named_ {
  template <typename Line_::declared_* variable_>
  struct mangled_ {
    static void text_();
  };

  template <typename Line_::declared_* variable_>
  static const char* signature_() {
#if CUCONST_DETAIL_IS_GPU_CLANG && !CUCONST_DETAIL_DEVICE_LINKED
    // clang gives each file its own placeholder for an inline variable or a template's instance, yet puts it
    // in a section of which the linker keeps one. The assembler heeds the first mention of a section, and
    // variables come after functions. So this mentions it first, as one that is always kept.
    __asm__(".pushsection .bss.%c0, \"awG\", %%nobits, %c0\n.popsection" : : "i"(variable_));
#endif
    __asm__(".ifndef %c0\n.pushsection .rodata\n.balign 4\n%c0: .asciz \"%c0\"\n.popsection\n.endif"
            :
            : "X"(&mangled_<variable_>::text_));
    return reinterpret_cast<const char*>(&mangled_<variable_>::text_);
  }
};
#pragma clang diagnostic pop
#else
template <class Line_>
struct CUCONST_DETAIL_HIDDEN named_ {
  template <typename Line_::declared_* variable_>
  static const char* signature_() {
#if defined(__clang__) && defined(__MINGW32__)
    static_assert(sizeof(Line_) == 0,
                  "cuconst: clang for MinGW hides a variable's name; use clang-cl, cl or g++");
#endif
    return CUCONST_DETAIL_SIGNATURE;
  }
};
#endif

}  // namespace detail
}  // namespace CUCONST_DETAIL_NAMESPACE
}
