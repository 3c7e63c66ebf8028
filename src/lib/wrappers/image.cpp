// What tells the engine about this executable or shared library. It should be linked after the files with
// device code, so that its static object is made after theirs, and destroyed before them.
#include "wrap.hpp"

extern "C" {
CUCONST_WEAK cuconst_image CUCONST_OWN_IMAGE = {0};
}

namespace CUCONST_LIB {
namespace {

const struct image_watcher {
  image_watcher() noexcept { cuconst::detail::serving_table().image_started(&CUCONST_OWN_IMAGE); }
  ~image_watcher() {
    if (CUCONST_DETAIL_IS_WINDOWS) cuconst::detail::serving_table().image_closing(&CUCONST_OWN_IMAGE);
    cuconst::detail::serving_table().image_stopping(&CUCONST_OWN_IMAGE);
  }
} last_to_start;

#if !CUCONST_DETAIL_IS_WINDOWS
// When a library is unloaded, this runs before its static objects are destroyed. At exit it runs after.
__attribute__((destructor)) void note_closing() {
  cuconst::detail::serving_table().image_closing(&CUCONST_OWN_IMAGE);
}
#endif

}  // namespace
}  // namespace CUCONST_LIB
