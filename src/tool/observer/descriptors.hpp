// The driver's structures that describe a copy, a fill or a batch, turned into transfers. Calls on a stream
// and nodes of a graph use the same ones.
#pragma once

#include <cuda.h>

#include "tool/observer/work.hpp"

namespace cuconst::tool::observer {

inline transfer copy_of(std::uint64_t to, std::uint64_t from, std::uint64_t size) {
  return {to, size, transfer::source::memory, from};
}

// `rows` of `count` elements of `element_size` bytes, which is 1, 2, 4 or 8.
inline transfer fill_of(std::uint64_t to, std::uint64_t value, std::uint64_t element_size,
                        std::uint64_t count = 1, std::uint64_t rows = 1, std::uint64_t pitch = 0) {
  for (std::uint64_t filled = element_size; filled != 0 && filled < sizeof value; filled *= 2) {
    value = (value & ((std::uint64_t{1} << filled * 8) - 1)) * ((std::uint64_t{1} << filled * 8) + 1);
  }
  return {to, count * element_size, transfer::source::pattern, value, rows, pitch};
}

// A stream's write of one word.
inline transfer value_of(std::uint64_t to, std::uint64_t value, std::uint64_t size) {
  transfer write = fill_of(to, value, size);
  write.may_signal = true;
  return write;
}

// Of a CUDA_MEMCPY2D, or of the first layer of one of its 3D relatives.
template <class Descriptor>
transfer rows_of(const Descriptor& what) {
  if (what.dstMemoryType == CU_MEMORYTYPE_ARRAY) return {};
  const auto start = [](CUmemorytype type, const void* host, CUdeviceptr device) {
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : std::uint64_t{device};
  };
  const bool may_be_on_host =
      what.srcMemoryType == CU_MEMORYTYPE_HOST || what.srcMemoryType == CU_MEMORYTYPE_UNIFIED;
  return {
      start(what.dstMemoryType, what.dstHost, what.dstDevice) + what.dstY * what.dstPitch + what.dstXInBytes,
      what.WidthInBytes,
      may_be_on_host ? transfer::source::memory : transfer::source::unseen,
      start(what.srcMemoryType, what.srcHost, what.srcDevice) + what.srcY * what.srcPitch + what.srcXInBytes,
      what.Height,
      what.dstPitch,
      what.srcPitch};
}

// Of a CUDA_MEMCPY3D or CUDA_MEMCPY3D_PEER. Several layers count as unseen from the first to the last.
template <class Descriptor>
transfer layers_of(const Descriptor& what) {
  transfer result = rows_of(what);
  if (result.width == 0 || what.Depth == 0) return {};
  const std::uint64_t layer = what.dstHeight * what.dstPitch;
  result.to += what.dstZ * layer;
  result.from += what.srcZ * what.srcHeight * what.srcPitch;
  return what.Depth == 1 ? result : transfer{result.to, (what.Depth - 1) * layer + result.extent().size};
}

inline work_list work_of(const CUstreamBatchMemOpParams* operations, unsigned count) {
  constexpr unsigned atomic_reduction = 8;  // since CUDA 13.1
  work_list all;
  for (unsigned index = 0; index < count; ++index) {
    const auto& write = operations[index].writeValue;
    switch (unsigned{write.operation}) {
      case CU_STREAM_MEM_OP_WRITE_VALUE_32:
        all.emplace_back(value_of(write.address, write.value, 4));
        break;
      case CU_STREAM_MEM_OP_WRITE_VALUE_64:
        all.emplace_back(value_of(write.address, write.value64, 8));
        break;
      case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      case CU_STREAM_MEM_OP_WAIT_VALUE_64:
        all.emplace_back(hidden_wait{});
        break;
      case atomic_reduction:
        // Its address follows the operation, the flags, the kind of reduction and the type.
        all.emplace_back(transfer{operations[index].pad[2], 8});
        break;
      case CU_STREAM_MEM_OP_BARRIER:
      case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
        break;
      default:
        all.emplace_back(unknown_work{"stream memory operation " + std::to_string(write.operation)});
    }
  }
  return all;
}

}  // namespace cuconst::tool::observer
