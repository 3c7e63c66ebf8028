// The fake's copies and memsets. Every one is first put in the driver's most general form.
#include <cstring>

#include "fake/state.hpp"

namespace fake {
namespace {

std::size_t span(std::size_t pitch, std::size_t width, std::size_t rows) {
  return (rows - 1) * pitch + width;
}

std::byte* target_of(const CUDA_MEMCPY3D& copy) {
  return copy.dstMemoryType == CU_MEMORYTYPE_HOST ? static_cast<std::byte*>(copy.dstHost)
                                                  : bytes_at(copy.dstDevice);
}

const std::byte* source_of(const CUDA_MEMCPY3D& copy) {
  return copy.srcMemoryType == CU_MEMORYTYPE_HOST ? static_cast<const std::byte*>(copy.srcHost)
                                                  : bytes_at(copy.srcDevice);
}

bool is_pageable(const void* address) { return allocation_at(address, 1) == nullptr; }

}  // namespace

CUDA_MEMCPY3D copy_of(void* to, const void* from, std::size_t width, std::size_t rows, std::size_t to_pitch,
                      std::size_t from_pitch) {
  const lock held;
  const auto type_of = [](const void* address) {
    const allocation* found = allocation_at(bytes_at(reinterpret_cast<CUdeviceptr>(address)), 1);
    return found != nullptr ? found->type : CU_MEMORYTYPE_HOST;
  };
  CUDA_MEMCPY3D copy{};
  copy.dstMemoryType = type_of(to);
  copy.srcMemoryType = type_of(from);
  copy.dstHost = to;
  copy.srcHost = from;
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(to);
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(from);
  copy.dstPitch = to_pitch;
  copy.srcPitch = from_pitch;
  copy.WidthInBytes = width;
  copy.Height = rows;
  copy.Depth = 1;
  return copy;
}

void enqueue_copy(CUstream real, const CUDA_MEMCPY3D& copy, bool takes_pageable_now) {
  std::byte* const to = target_of(copy);
  const std::byte* const from = source_of(copy);
  const std::size_t size = span(copy.srcPitch, copy.WidthInBytes, copy.Height);
  const bool is_from_pageable = copy.srcMemoryType == CU_MEMORYTYPE_HOST && is_pageable(from);
  std::vector<std::byte> taken;
  if (is_from_pageable && takes_pageable_now) taken.assign(from, from + size);
  const auto run = [=] {
    if (!is_from_pageable && allocation_at(from, size) == nullptr) violation("a read outside live memory");
    if (copy.dstMemoryType != CU_MEMORYTYPE_HOST &&
        allocation_at(to, span(copy.dstPitch, copy.WidthInBytes, copy.Height)) == nullptr)
      return void(violation("a write outside live memory"));
    for (std::size_t row = 0; row < copy.Height; ++row)
      std::memmove(to + row * copy.dstPitch, (taken.empty() ? from : taken.data()) + row * copy.srcPitch,
                   copy.WidthInBytes);
  };
  enqueue(real, {run, {}});
}

void enqueue_fill(CUstream real, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const auto run = [=] {
    if (allocation_at(bytes_at(fill.dst), span(fill.pitch, fill.width, fill.height)) == nullptr)
      return void(violation("a write outside live memory"));
    for (std::size_t row = 0; row < fill.height; ++row)
      std::memset(bytes_at(fill.dst) + row * fill.pitch, static_cast<int>(fill.value), fill.width);
  };
  enqueue(real, {run, {}});
}

// Pageable memory is read when the copy is queued, and any other when it runs. A large upload waits for the
// stream, and so does any download to pageable memory.
CUresult queue_copy(CUstream stream, const CUDA_MEMCPY3D& copy) {
  const lock held;
  const bool is_from_pageable = is_pageable(source_of(copy));
  const bool is_to_pageable = is_pageable(target_of(copy));
  const auto overruns = [&](const void* start, std::size_t pitch) {
    return !is_pageable(start) &&
           allocation_at(start, span(pitch, copy.WidthInBytes, copy.Height)) == nullptr;
  };
  if (overruns(source_of(copy), copy.srcPitch) || overruns(target_of(copy), copy.dstPitch))
    return CUDA_ERROR_INVALID_VALUE;
  CUgraphNode_st node{CU_GRAPH_NODE_TYPE_MEMCPY};
  node.copy = copy;
  const CUresult status = submit(stream, node, [&](CUstream real) { enqueue_copy(real, copy, true); });
  if (status != CUDA_SUCCESS) return status;
  if (CUgraph captured = real_stream(stream)->capture) {
    captured->suits_any = captured->suits_any && !is_from_pageable && !is_to_pageable;
  } else if (is_to_pageable || (is_from_pageable && copy.WidthInBytes > (2 << 20))) {
    finish(stream);
  }
  return status;
}

CUresult queue_fill(CUstream stream, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const lock held;
  CUgraphNode_st node{CU_GRAPH_NODE_TYPE_MEMSET};
  node.fill = fill;
  return submit(stream, node, [&](CUstream real) { enqueue_fill(real, fill); });
}

CUresult queue_probe(CUstream stream, const probe& asked, const void* runtime) {
  char* copy = nullptr;
  if (const CUresult status =
          address_of(asked.placeholder, reinterpret_cast<void**>(&copy), nullptr, runtime))
    return status;
  launch(stream, [=] {
    if (allocation_at(copy, 1) == nullptr) return void(violation("a kernel of an unloaded module runs"));
    std::memcpy(asked.is_store ? copy + asked.offset : asked.other,
                asked.is_store ? asked.other : copy + asked.offset, asked.size);
  });
  return CUDA_SUCCESS;
}

}  // namespace fake
