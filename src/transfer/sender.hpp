// Carries out a plan on a stream, by one of the strategies.
#pragma once

#include <cstddef>
#include <vector>

#include "transfer/context.hpp"
#include "transfer/plan.hpp"
#include "transfer/strategy.hpp"

namespace cuconst::transfer {

enum class source_kind {
  value,       // a copy of ours, taken when the write was called
  pageable,    // the caller's memory, which CUDA has read when its call returns, but a graph reads at each
               // replay
  pinned,      // the caller's memory, read in stream order
  device,      // device or managed memory
  unexamined,  // said to be host memory; with one copy to write, CUDA can find out which
};

source_kind kind_of_memory(const driver& cuda, const void* pointer);

struct shipment {
  const plan* layout;
  const std::byte* payload;
  source_kind kind;
  live_stream stream;  // its id means nothing during capture
  bool capturing;
  bool foreign_stream;  // it belongs to another context
  bool scatter;
};

class sender {
 public:
  // The context must be current. Throws a failure.
  strategy send(context& home, const shipment& order);

 private:
  // These send the transfers before `end` and from `begin` on. They return false if the device turns out not
  // to support them.
  bool send_words(context& home, const shipment& order, std::size_t end);
  bool send_batch(context& home, const shipment& order, std::size_t begin);

  std::vector<CUdeviceptr> targets_;
  std::vector<CUdeviceptr> sources_;
  std::vector<std::size_t> sizes_;
};

}  // namespace cuconst::transfer
