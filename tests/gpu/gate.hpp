// Stalls a stream until the host opens it. If the host waits for the stream instead, it gives up after a few
// seconds.
#pragma once

#include <cuda_runtime.h>

class gate {
 public:
  explicit gate(cudaStream_t stream);
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate();

  // False if it had already given up.
  bool open();

 private:
  int* flags_ = nullptr;
};
