// What the benchmark's two programs share.
#pragma once

#include <sys/resource.h>

#include <chrono>
#include <cstdio>

// For 10 microseconds.
inline int cycles_of_a_kernel() {
  int kilohertz = 0;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  return kilohertz / 100;
}

// Prints the microseconds for a step and the peak memory in KiB, and returns the program's exit status.
template <class TakeSteps>
int time_steps(int steps, TakeSteps take_steps) {
  take_steps(200);
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  take_steps(steps);
  if (const cudaError_t failure = cudaDeviceSynchronize()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(failure));
    return 1;
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%.2f %ld\n", time.count() / steps, usage.ru_maxrss);
  return 0;
}
