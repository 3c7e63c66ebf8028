// What one module offers to the benchmark. Its object file has no external symbol, so it can be linked many
// times. With PLAIN its variables are not shared, for the hand-written loop.
#pragma once

#include <cuda_runtime_api.h>

#include <cuconst/declare.hpp>
#include <vector>

constexpr unsigned value_words = 15360;
constexpr unsigned large_size = 4 << 20;
constexpr int scalar_count = 16;

struct file {
  std::vector<const void*> symbols;
  // Counts a wrong value. `which` is the last word that was written, or the group of scalars.
  void (*check)(unsigned wanted, unsigned which, unsigned* wrong, cudaStream_t stream);
  const void* empty_kernel = nullptr;
};

inline std::vector<file>& files() {
  static std::vector<file> all;
  return all;
}
inline std::vector<file>& plain_files() {
  static std::vector<file> all;
  return all;
}
const std::vector<file>& rdc_files();

#ifdef PLAIN
#define SHARE(name) static_assert(true)
#define OWN_KIND plain_files()
#else
#define SHARE CUCONST_SHARE
#define OWN_KIND files()
#endif

// Takes every processor of the GPU for that long.
void occupy_gpu(int microseconds, cudaStream_t stream);
