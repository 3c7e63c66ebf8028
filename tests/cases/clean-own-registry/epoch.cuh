#pragma once
#include <vector>

static __constant__ int epoch;

inline std::vector<const void *> &epoch_copies() {
  static std::vector<const void *> copies;
  return copies;
}

static struct EpochEntry {
  explicit EpochEntry(const void *symbol) { epoch_copies().push_back(symbol); }
} epoch_entry(&epoch);
