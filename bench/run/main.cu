// loop STEPS COPIES waiting|queued: each step writes a new value to one or both copies and launches a kernel
// that reads it and runs for 10 microseconds. Prints the microseconds for a step and the peak memory in KiB.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "loop.cuh"

int main(int count, char** words) {
  if (count != 4) return 2;
  const int steps = std::atoi(words[1]);
  const bool both = std::atoi(words[2]) == 2;
  const bool wait = words[3][0] == 'w';
  int kilohertz = 0;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  const auto take_steps = [&](int total) {
    for (int step = 0; step < total; ++step) {
      const parameters value{step, kilohertz / 100, {}};
      upload(value, wait);
      if (both) upload_other(value, wait);
      both&& step % 2 == 0 ? spin_other() : spin<<<1, 1>>>();
    }
    return cudaDeviceSynchronize();
  };
  take_steps(200);
  const auto start = std::chrono::steady_clock::now();
  if (const cudaError_t failure = take_steps(steps)) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(failure));
    return 1;
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%.2f %ld\n", time.count() / steps, usage.ru_maxrss);
}
