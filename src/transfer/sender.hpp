// Carries out a plan on a stream, by one of the strategies.
#pragma once

#include <cstddef>
#include <vector>

#include "transfer/context.hpp"
#include "transfer/plan.hpp"
#include "transfer/strategy.hpp"

namespace cuconst::transfer {

enum class source_kind {
  value,     // pageable memory, which CUDA has read when its call returns
  pinned,    // the caller's pinned memory, read in stream order
  pageable,  // the caller's pageable memory, which a graph reads again at each replay
  device,    // device or managed memory
};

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
