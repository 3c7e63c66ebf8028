// Carries out a plan on a stream, by one of the strategies.
#pragma once

#include <cstddef>

#include "gpu_context.hpp"
#include "plan.hpp"

namespace CUCONST_LIB {

enum class source_kind {
  pageable,  // ordinary host memory: read during the call, but by a graph at each replay
  pinned,    // read in stream order
  device,    // read in stream order: device or managed memory, or whatever the host cannot read
};

// Kept from write to write, so that a warm one allocates nothing.
struct send_buffers {
  plan layout;
  transfers listed;
};

// For one write, whose layout is ready. Its functions throw a failure.
class sender {
 public:
  sender(gpu_context& device, send_buffers& buffers, const stream_facts& stream)
      : device_(device),
        driver_(device.driver),
        layout_(buffers.layout),
        listed_(buffers.listed),
        stream_(stream) {}

  // Sends the payload to every run of the layout.
  strategy send(address payload, source_kind kind);

  // Adds a write to a capture, from device memory that lives as long as the graph.
  strategy capture(address stored);

  // The same for pinned memory, which a kernel reads at each replay and puts in `stored`. A graph that has
  // both an upload and branches would wait behind other streams.
  strategy fetch(address for_kernels, address stored, void* kernel);

  // Sends a pageable payload by the kernel. In a capture it is `stored` too; otherwise that is 0.
  strategy scatter(address payload, address stored, void* kernel);

 private:
  void list_transfers(address payload);
  workload measure(source_kind kind) const;
  void send_listed(gpu::direction way);
  bool stage(const staging::loan& staged, address payload);
  bool send_staged(address payload);
  bool send_batch(address payload, const workload& work);
  bool batch_in_place_of_legacy(bool are_sources_known);

  gpu_context& device_;
  gpu& driver_;
  const plan& layout_;
  transfers& listed_;
  const stream_facts& stream_;
};

}  // namespace CUCONST_LIB
