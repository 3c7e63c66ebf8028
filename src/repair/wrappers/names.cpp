// The names to share reach the program through the link line alone. The linker can define numbers but not
// text, so
// `--defsym=cuconst_share_N=...` gives eight bytes at a time, and this section lays them out. The checker
// reads it too.
#include "repair/wrappers/wrap.hpp"

#define CUCONST_TEXT(macro) CUCONST_QUOTED(macro)
#define CUCONST_QUOTED(text) #text

__asm__(R"(
  .pushsection cuconst_share, "aw"
  .balign 8
  .globl cuconst_shared_names
  .hidden cuconst_shared_names
cuconst_shared_names:
  .altmacro
  .macro cuconst_word number
    .weak cuconst_share_\number
    .hidden cuconst_share_\number
    .quad cuconst_share_\number
  .endm
  .set .Lcuconst_next, 0
  .rept )" CUCONST_TEXT(CUCONST_NAME_WORDS) R"(
    cuconst_word %.Lcuconst_next
    .set .Lcuconst_next, .Lcuconst_next + 1
  .endr
  .noaltmacro
  .quad 0
  .popsection
)");

extern "C" __attribute__((visibility("hidden"))) const char cuconst_shared_names[];

namespace {

// Before any module registers.
__attribute__((constructor(101))) void share_names() { cuconst::detail::repair::share(cuconst_shared_names); }

__attribute__((destructor)) void close_image() { cuconst::detail::image_closing(cuconst_shared_names); }

}  // namespace
