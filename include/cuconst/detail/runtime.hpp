// The GPU runtime whose streams, error codes and calls appear in the interface.
#pragma once

#include <cuconst/detail/abi.h>

#include <cuconst/detail/config.hpp>
#include <cuconst/detail/startup.hpp>

// CUCONST_DETAIL_GPU     one of the runtime's names, given without its prefix
// CUCONST_DETAIL_LEGACY  what the engine takes for the legacy default stream
#if CUCONST_DETAIL_IS_AMD
#include <hip/hip_runtime_api.h>
#define CUCONST_DETAIL_GPU(name) hip##name
#define CUCONST_DETAIL_LEGACY reinterpret_cast<hipStream_t>(1)  // hipStreamLegacy, which HIP 5 lacks
#else
#include <cuda_runtime_api.h>
#define CUCONST_DETAIL_GPU(name) cuda##name
#define CUCONST_DETAIL_LEGACY cudaStreamLegacy
#endif

namespace CUCONST_DETAIL_NAMESPACE {
namespace detail {

using gpu_stream = CUCONST_DETAIL_GPU(Stream_t);
using gpu_status = CUCONST_DETAIL_GPU(Error_t);
using gpu_direction = CUCONST_DETAIL_GPU(MemcpyKind);

constexpr gpu_direction to_device = CUCONST_DETAIL_GPU(MemcpyHostToDevice);
constexpr gpu_direction to_host = CUCONST_DETAIL_GPU(MemcpyDeviceToHost);

// Stream 0 means nothing outside the file that passed it, so it is replaced there.
template <bool PerThread>
gpu_stream named_stream(gpu_stream stream) noexcept {
  return stream != nullptr ? stream : PerThread ? CUCONST_DETAIL_GPU(StreamPerThread) : CUCONST_DETAIL_LEGACY;
}

}  // namespace detail
}  // namespace CUCONST_DETAIL_NAMESPACE
