// What one module offers to the benchmark. Its object file has no external symbol, so it can be linked many
// times.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

constexpr unsigned value_words = 16384;
constexpr int scalar_count = 16;

struct file {
  std::vector<const void*> symbols;
  // Counts a wrong value. `which` is the last word that was written, or the group of scalars.
  void (*check)(unsigned wanted, unsigned which, unsigned* wrong, cudaStream_t stream);
};

std::vector<file>& files();
const file& rdc_file();
