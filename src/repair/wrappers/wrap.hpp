// With `ld --wrap=f`, a program's calls to f arrive at __wrap_f, and __real_f is the runtime's own. This is
// what the wrappers have in common. src/repair/wrapped.cmake lists them for the linker.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "repair/calls.hpp"

// Declares the real function, and begins the definition of its wrapper.
#define CUCONST_WRAP(result, name, ...)                                                \
  extern "C" __attribute__((visibility("default"))) result __real_##name(__VA_ARGS__); \
  extern "C" result __wrap_##name(__VA_ARGS__)

extern "C" {
#pragma GCC visibility push(default)
cudaError_t __real_cudaGetSymbolAddress(void** address, const void* symbol);
cudaError_t __real_cudaGetSymbolSize(std::size_t* size, const void* symbol);
#pragma GCC visibility pop
}

namespace cuconst::wrappers {

namespace repair = detail::repair;
using detail::route;
using repair::outcome;

int locate(const void* shadow, void** address);

template <bool PerThread>
route waiting(cudaMemcpyKind kind = cudaMemcpyDefault) {
  // CUDA does not wait for a copy on the device.
  return detail::route_of<PerThread>(
      nullptr, kind == cudaMemcpyDeviceToDevice ? detail::manner::in_order : detail::manner::wait);
}

template <bool PerThread>
route queued(cudaStream_t stream = nullptr) {
  return detail::route_of<PerThread>(stream, detail::manner::in_order);
}

// Prints why the repair failed, and fails the call in a way that cudaGetLastError sees too.
inline cudaError_t give_up() {
  repair::report();
  std::size_t size = 0;
  return __real_cudaGetSymbolSize(&size, nullptr);
}

}  // namespace cuconst::wrappers
