// The one kernel that the fake runtimes can run. A test launches it with a block of this depth, by which they
// know it, and with a `probe` as its first argument. On a real GPU the test's own kernel does the same.
#pragma once

constexpr unsigned probe_depth = 7;

// Copies between a file's own copy of a variable and other memory.
struct probe {
  const void* placeholder;
  void* other;
  unsigned offset;
  unsigned size;
  bool is_store;  // into the variable
};

#if defined(__CUDACC__) || defined(__HIP__)
static __device__ inline void load_for(const probe& asked, const void* variable) {
  for (unsigned i = threadIdx.z; i < asked.size; i += probe_depth)
    static_cast<char*>(asked.other)[i] = static_cast<const char*>(variable)[asked.offset + i];
}

static __device__ inline void store_for(const probe& asked, void* variable) {
  for (unsigned i = threadIdx.z; i < asked.size; i += probe_depth)
    static_cast<char*>(variable)[asked.offset + i] = static_cast<const char*>(asked.other)[i];
}
#endif
