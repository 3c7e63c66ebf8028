// Turns the pieces of a write into runs: ranges that are contiguous in every copy. Pieces that overlap become
// one run, in which the later wins, and so do variables that are neighbours in every module.
#pragma once

#include <cstddef>
#include <cuconst/detail/calls.hpp>
#include <vector>

#include "transfer/context.hpp"

namespace cuconst::transfer {

struct run {
  const std::vector<site>* sites;  // of the variable in which it starts
  std::size_t offset;              // in that variable
  std::size_t size;
  std::size_t payload_offset;
};

// Reused from write to write, so that a warm one allocates nothing.
class plan {
 public:
  // Pieces with no bytes or no copies add no run.
  void lay_out(context& home, const detail::piece* pieces, std::size_t count);

  // Gathers the pieces' bytes into `payload`, which has room for payload_size().
  void pack(const detail::piece* pieces, std::byte* payload) const;

  const std::vector<run>& runs() const { return runs_; }
  std::size_t payload_size() const { return payload_size_; }

 private:
  struct placement {
    std::size_t piece;
    run at;
  };
  std::vector<placement> placements_;
  std::vector<run> runs_;
  std::size_t payload_size_ = 0;
};

}  // namespace cuconst::transfer
