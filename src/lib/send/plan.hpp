// Decides what a write sends, and how. Its pieces become *runs*: ranges that are contiguous in every copy.
// Pieces that overlap become one run, in which the later wins, and so do variables that are neighbours in
// every module. The bytes of all runs, one after another, are the *payload*.
//
// One transfer cannot span two copies. A new strategy must win by a tenth at 16 copies, on a busy GPU too.
// Mixing stream operations with a batched copy does not, and nor does launching a ready-made graph.
#pragma once

#include <cstddef>
#include <vector>

#include "../gpu/gpu.hpp"

namespace CUCONST_LIB {

struct run {
  const vector<site>* sites;  // of the variable in which it starts
  std::size_t offset;         // in that variable
  std::size_t size;
  std::size_t payload_offset;

  address target(std::size_t copy) const { return (*sites)[copy].start + offset; }
};

// Reused from write to write, so that a warm one allocates nothing.
class plan {
 public:
  void clear() { pieces_.clear(); }
  void add(const vector<site>& sites, std::size_t offset, const void* data, std::size_t size);
  void join();

  // Gathers the pieces' bytes. A single piece is its own payload.
  const std::byte* pack();

  const vector<run>& runs() const { return runs_; }
  std::size_t payload_size() const {
    return runs_.empty() ? 0 : runs_.back().payload_offset + runs_.back().size;
  }

 private:
  struct placed_piece {
    run at;
    const void* data;
  };
  vector<placed_piece> pieces_;
  vector<placed_piece*> by_address_;
  vector<run> runs_;
  std::vector<std::byte> payload_;
};

enum class strategy {
  loop,     // one copy call for each run in each copy
  words,    // stream memory operations, which carry the value in the command
  batch,    // one batched copy
  scatter,  // our kernel; only on request
  nodes,    // in a graph: copies on the device, side by side
  fetch,    // in a graph: our kernel reads pinned memory into the device's, and then the same
};

// `fetch` is for sizes that one kernel reads quickly, and beats the loop from this many sites on.
constexpr std::size_t largest_fetched = 16 << 10;
constexpr std::size_t fewest_fetched_for = 4;

const char* name_of(strategy chosen);

// A write from host memory on a stream that is not captured.
struct workload {
  std::size_t transfers = 0;  // contiguous ranges to write, over all copies
  std::size_t bytes = 0;      // of the payload
  bool needs_staging = false;
  std::size_t traffic = 0;    // bytes over all copies
  std::size_t words = 0;      // stream memory operations that would do it; 0 if they cannot
  bool is_few_bytes = false;  // so that a batch takes them from ordinary memory
  bool can_batch = false;
  bool on_legacy_stream = false;
};

strategy choose(const workload& work);

}  // namespace CUCONST_LIB
