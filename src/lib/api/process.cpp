// The one engine of an image. It has a file of its own so that tests can link another.
#include <cstdlib>

#include "../engine/engine.hpp"

namespace CUCONST_LIB {

engine& own_engine() {
  static engine* const only = [] {
    // A forked child gets the mutex as it was, but not the thread that would unlock it.
    os::around_fork([] { own_engine().mutex.lock(); }, [] { own_engine().mutex.unlock(); },
                    [] {
                      own_engine().after_fork();
                      own_engine().mutex.unlock();
                    });
    auto* const made = new engine;
    // The driver has registered its own end by then, so this runs before that.
    made->on_opening = [](gpu& driver) {
      if (driver.is_checked_for_leaks()) std::atexit([] { before_exit(own_engine()); });
    };
    return made;
  }();
  return *only;
}

}  // namespace CUCONST_LIB
