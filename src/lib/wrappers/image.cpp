// What tells the engine about this executable or shared library. It should be linked after the files with
// device code, so that its static object is made after theirs, and destroyed before them.
#include "wrap.hpp"

#if CUCONST_DETAIL_IS_WINDOWS
extern "C" {
cuconst_image CUCONST_DETAIL_IMAGE = {0};
}
#else
#if CUCONST_DETAIL_IS_AMD
#define CUCONST_IMAGE_NAME "cuconst_needs_link_hip_flags__add_that_file_after_an_at_sign"
#else
#define CUCONST_IMAGE_NAME "cuconst_needs_link_flags__add_that_file_with_optf_or_an_at_sign"
#endif
// It also has its wrapper's name, to which some linkers send what debug information says of it.
extern "C" {
CUCONST_WEAK cuconst_image cuconst_own_image __asm__(CUCONST_IMAGE_NAME) = {0};
extern cuconst_image cuconst_wrapped_image __asm__("__wrap_" CUCONST_IMAGE_NAME)
    __attribute__((weak, visibility("hidden"), alias(CUCONST_IMAGE_NAME)));
}
#endif

namespace CUCONST_LIB {
namespace {

const struct image_watcher {
  image_watcher() noexcept { cuconst::detail::serving_table().image_started(&CUCONST_DETAIL_IMAGE); }
  ~image_watcher() {
    if (CUCONST_DETAIL_IS_WINDOWS) cuconst::detail::serving_table().image_closing(&CUCONST_DETAIL_IMAGE);
    cuconst::detail::serving_table().image_stopping(&CUCONST_DETAIL_IMAGE);
  }
} last_to_start;

#if !CUCONST_DETAIL_IS_WINDOWS
// When a library is unloaded, this runs before its static objects are destroyed. At exit it runs after.
__attribute__((destructor)) void note_closing() {
  cuconst::detail::serving_table().image_closing(&CUCONST_DETAIL_IMAGE);
}
#endif

}  // namespace
}  // namespace CUCONST_LIB
