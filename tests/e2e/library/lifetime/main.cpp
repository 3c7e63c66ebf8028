// Linked first, so its static object is made before any module is registered and destroyed after they have
// gone.
#include <cstdio>
#include <cstdlib>

#include "shared.cuh"

namespace {

const bool only_at_exit = std::getenv("ONLY_AT_EXIT") != nullptr;

const struct writer {
  writer() {
    if (!only_at_exit) set_in_last(5);
  }
  ~writer() {
    cuconst::set(early, 7);
    std::puts("main's destructor wrote");
  }
} at_both_ends;

}  // namespace

int main() {
  if (!only_at_exit) std::printf("kernels read %d and %d\n", read_in_first(), read_in_last());
}
