// loop STEPS COPIES waiting|queued: each step writes a new value to one or both copies and launches a kernel
// that reads it and runs for 10 microseconds. Prints the microseconds for a step and the peak memory in KiB.
#include <cstdlib>

#include "loop.cuh"
#include "timing.hpp"

int main(int count, char** words) {
  if (count != 4) return 2;
  const bool both = std::atoi(words[2]) == 2;
  const bool wait = words[3][0] == 'w';
  const int cycles = cycles_of_a_kernel();
  return time_steps(std::atoi(words[1]), [&](int total) {
    for (int step = 0; step < total; ++step) {
      const parameters value{step, cycles, {}};
      upload(value, wait);
      if (both) upload_other(value, wait);
      both&& step % 2 == 0 ? spin_other() : spin<<<1, 1>>>();
    }
  });
}
