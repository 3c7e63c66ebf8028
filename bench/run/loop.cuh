// The benchmark's header variable, which has a copy in main.cu and in other.cu.
#pragma once

struct parameters {
  int step;
  int cycles;
  int rest[14];
};
static __constant__ parameters current;

static __global__ void spin() {
  for (const long long end = clock64() + current.cycles; clock64() < end;) {
  }
}

static inline void upload(const parameters& value, bool wait) {
  if (wait) {
    cudaMemcpyToSymbol(current, &value, sizeof value);
  } else {
    cudaMemcpyToSymbolAsync(current, &value, sizeof value);
  }
}

// The same in other.cu.
void upload_other(const parameters& value, bool wait);
void spin_other();
