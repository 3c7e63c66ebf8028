// What the library keeps for one CUDA context. A device reset ends a context and with it every address,
// stream and event here, so all of that is dropped together, with no CUDA call. Only the last values live on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "registry/registry.hpp"
#include "transfer/fences.hpp"
#include "transfer/range_set.hpp"
#include "transfer/scatter.hpp"
#include "transfer/staging.hpp"

namespace cuconst::transfer {

// Something for each variable, made on first use, at an address that stays.
template <class State>
class per_variable {
 public:
  State* find(const registry::variable& variable) const {
    return variable.index < states_.size() ? states_[variable.index].get() : nullptr;
  }

  State& operator[](const registry::variable& variable) {
    if (State* known = find(variable)) return *known;
    if (variable.index >= states_.size()) states_.resize(variable.index + 1);
    return *(states_[variable.index] = std::make_unique<State>());
  }

 private:
  std::vector<std::unique_ptr<State>> states_;
};

// The bytes that the host last wrote to a variable.
struct last_value {
  std::vector<std::byte> bytes;  // empty until the first write
  range_set known;
  std::uint64_t generation = 0;
};

struct last_values {
  last_value& of(const registry::variable& variable) {
    last_value* known = values.find(variable);
    return known != nullptr && known->generation == variable.generation ? *known : start(variable);
  }
  last_value& start(const registry::variable& variable);

  per_variable<last_value> values;
  unsigned long long complete_in = 0;  // the context that has been given them all
};

// Where a copy is on the device.
struct site {
  CUdeviceptr address = 0;     // 0 if its file has no code for this card
  CUdeviceptr allocation = 0;  // one transfer must stay within this
};

// Who may write a variable, and what later writes must wait for.
struct hold_state {
  std::thread::id holder;
  int depth = 0;
  CUstream stream = nullptr;
  CUevent released = nullptr;           // null until the first hold
  CUevent released_in_graph = nullptr;  // the same, for the branches of one capture
  cuuint64_t capture = 0;               // in which that was recorded
};

// A variable in one context.
struct replicas {
  std::uint64_t generation = 0;
  std::uint64_t revision = 0;  // of the variable, when the sites were found
  bool unsettled = false;      // some copy must be asked for again at each use
  std::map<std::uint64_t, site> by_copy;
  std::vector<site> sites;  // what a write goes to: each address once, the baseline first

  // For a variable that kernels may write: one more copy that they cannot, to tell which of the others they
  // did.
  CUdeviceptr baseline = 0;

  range_set written;
  fence_set writes;
  // Two streams may have writes that `writes` does not know: the legacy one, and the one with this number.
  bool on_legacy = false;
  std::optional<unsigned long long> unfenced;
  hold_state hold;

  std::size_t copy_count() const { return sites.size() - (baseline != 0 ? 1 : 0); }

  // There are copies, but none has code for this card.
  bool has_no_code() const { return copy_count() == 0 && !by_copy.empty() && !unsettled; }
};

class context {
 public:
  // `handle` must be current.
  static std::shared_ptr<context> create(const driver& cuda, CUcontext handle, unsigned long long id);

  // Safe to ask when the handle has been destroyed.
  bool is_alive() const;

  replicas& of(const registry::variable& variable) {
    replicas* known = states_.find(variable);
    return known != nullptr && known->generation == variable.generation ? *known : start(variable);
  }
  bool has_written(const registry::variable& variable) const;

  // Makes `later` wait, on the GPU, for what `earlier` has now.
  void order_after(CUstream earlier, CUstream later);

  // Makes `stream` wait for every write to a variable that was queued so far.
  void order_after_writes(replicas& state, live_stream stream);

  const driver& cuda;
  CUcontext handle = nullptr;
  unsigned long long id = 0;
  CUdevice device = 0;
  bool primary = false;
  bool can_batch = false;
  bool can_write_words = false;

  event_pool events;
  staging stage;
  live_stream own_stream;
  scatter_kernels scatter;
  std::shared_ptr<last_values> last;

  context(const driver& functions, std::byte* pinned) : cuda(functions), events(functions), stage(pinned) {}

 private:
  replicas& start(const registry::variable& variable);
  void order_after_everything(CUstream later);

  unsigned long long pinned_id_ = 0;
  per_variable<replicas> states_;
};

}  // namespace cuconst::transfer
