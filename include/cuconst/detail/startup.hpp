// How each compiler is made to keep the order of start-up that registration.hpp explains.
#pragma once

#include <cuconst/detail/declaration.h>

#include <cuconst/detail/config.hpp>

// This executable's or shared library's own cuconst_image. Only `--wrap` in link.flags turns __real_X into X,
// so a link without those flags fails, and the linker's message says what to add.
#if CUCONST_DETAIL_IS_WINDOWS
#define CUCONST_DETAIL_IMAGE cuconst_this_image
#elif CUCONST_DETAIL_IS_AMD
#define CUCONST_DETAIL_IMAGE __real_cuconst_needs_link_hip_flags__add_that_file_after_an_at_sign
#else
#define CUCONST_DETAIL_IMAGE __real_cuconst_needs_link_flags__add_that_file_with_optf_or_an_at_sign
#endif
extern "C" CUCONST_DETAIL_HIDDEN cuconst_image CUCONST_DETAIL_IMAGE;

// Each image has its own, since each may have its own runtime.
extern "C" CUCONST_DETAIL_HIDDEN int cuconst_locate_here(const void*, void**);

// CUCONST_DETAIL_START(n, arguments) defines the two static objects. The announcement takes the `arguments`
// and must be made before the program's own static objects. The activation should be made as soon as the
// file's module is registered. Where no code in the file can be sure of running after that, the module is
// "registered late".

#if defined(_MSC_VER) && !defined(__clang__)
// Start-up code calls the pointers in the sections .CRT$XC* in the order of the sections' names. nvcc
// registers all modules from XCT, also under -rdc, and ordinary objects are made from XCU. So both objects go
// between. The last line reads the pointer, which keeps an optimiser from dropping it.
#pragma section(".CRT$XCTZ", read)
#define CUCONST_DETAIL_REGISTERS_LATE 0
#define CUCONST_DETAIL_START(n, arguments)                                                    \
  static void cuconst_start_##n() {                                                           \
    static const ::cuconst::detail::copy_announcement cuconst_announcement arguments;         \
    static const ::cuconst::detail::copy_activation cuconst_activation(cuconst_announcement); \
  }                                                                                           \
  __declspec(allocate(".CRT$XCTZ")) static void (*cuconst_starter_##n)() = cuconst_start_##n; \
  static const bool cuconst_started_##n = ((*static_cast<void (*volatile*)()>(&cuconst_starter_##n))(), true)

#else
#define CUCONST_DETAIL_ANNOUNCE(n, arguments)                                \
  static const ::cuconst::detail::copy_announcement cuconst_announcement_##n \
      __attribute__((__init_priority__(101))) arguments

#if CUCONST_DETAIL_IS_GPU_CLANG && defined(__ELF__) && !CUCONST_DETAIL_IS_DEVICE_PASS
// clang registers a module from the last entry in the file's table of constructors, after the file's static
// objects are made. So the activation is in a function that adds itself to that table: the assembler puts
// subsection 1 behind all that the compiler wrote.
#define CUCONST_DETAIL_REGISTERS_LATE CUCONST_DETAIL_DEVICE_LINKED
#define CUCONST_DETAIL_START(n, arguments)                                                        \
  CUCONST_DETAIL_ANNOUNCE(n, arguments);                                                          \
  __attribute__((__used__)) static void cuconst_start_##n() {                                     \
    __asm__(".pushsection .init_array, 1, \"aw\"\n.balign 8\n.quad %c0\n.popsection"              \
            :                                                                                     \
            : "X"(&cuconst_start_##n));                                                           \
    static const ::cuconst::detail::copy_activation cuconst_activation(cuconst_announcement_##n); \
  }                                                                                               \
  static_assert(true, "this takes the semicolon")

#else
// nvcc registers a module before the file's static objects are made, but under -rdc only at its last file.
#define CUCONST_DETAIL_REGISTERS_LATE (CUCONST_DETAIL_DEVICE_LINKED | CUCONST_DETAIL_IS_GPU_CLANG)
#define CUCONST_DETAIL_START(n, arguments) \
  CUCONST_DETAIL_ANNOUNCE(n, arguments);   \
  static const ::cuconst::detail::copy_activation cuconst_activation_##n(cuconst_announcement_##n)
#endif
#endif
