// usage: registration COUNT BEFORE AFTER
// The time to register and to look up the variables of the files that are linked after this one. A name is a
// number between the two texts.
#include <cuconst/cuconst.hpp>

#include "race.hpp"

namespace {

double started = 0;

// The library's own constructors have this priority too, and come after by the order of the link.
__attribute__((constructor(101))) void start() { started = microseconds(); }

}  // namespace

int main(int, char** arguments) try {
  const double registering = microseconds() - started;
  const int count = std::atoi(arguments[1]);
  constexpr int lookups = 200000;
  std::size_t bytes = 0;
  const double start_of_lookups = microseconds();
  for (int i = 0; i < lookups; ++i)
    bytes += cuconst::find(arguments[2] + std::to_string(i * 7 % count) + arguments[3]).size();
  std::printf("%.0f %.3f\n", registering, (microseconds() - start_of_lookups) / lookups);
  return bytes == lookups * sizeof(int) ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
