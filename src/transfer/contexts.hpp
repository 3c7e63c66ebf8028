// Finds the CUDA context that a call concerns, and makes it current for the length of that call.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "transfer/context.hpp"

namespace cuconst::transfer {

// Thread-safe. Starting the driver or a context takes the dynamic loader's lock, so it happens under none of
// ours.
class contexts {
 public:
  explicit contexts(std::string library) : library_(std::move(library)) {}

  const driver& cuda() { return loaded_.load(std::memory_order_acquire) ? cuda_ : load(); }

  CUcontext current_or_none();

  // These start a primary context where the CUDA runtime would.
  CUcontext current();
  CUcontext primary(CUdevice device);
  CUcontext of_stream(CUstream stream);
  std::vector<CUcontext> of_all_devices();

  // The state of the current context, which is `handle`.
  std::shared_ptr<context> state_of(CUcontext handle, bool may_have_ended);

  // Neither of these makes a CUDA call. Some of the contexts may have ended.
  std::vector<std::shared_ptr<context>> known();
  std::map<CUdevice, std::shared_ptr<last_values>> values_by_device();

 private:
  const driver& load();
  unsigned long long identify(CUcontext handle, bool may_have_ended);

  std::string library_;
  std::mutex mutex_;
  std::atomic<bool> loaded_{false};
  driver cuda_;
  std::vector<std::shared_ptr<context>> known_;
  std::map<CUdevice, std::shared_ptr<last_values>> values_by_device_;  // of primary contexts
};

// What a stream is doing.
struct stream_state {
  live_stream stream;
  CUgraph graph = nullptr;  // that it is being captured into
  cuuint64_t capture = 0;

  bool capturing() const { return graph != nullptr; }
};

class visit {
 public:
  visit(contexts& all, CUcontext handle);
  visit(contexts& all, CUstream stream);  // the stream's context
  context& home() const { return *home_; }
  const std::shared_ptr<context>& shared_home() const { return home_; }

  // Throws a failure if the stream cannot be used, or cannot be waited for when the caller will.
  stream_state examine(CUstream stream, bool will_wait) const;

 private:
  struct entry {
    entry() = default;
    entry(const entry&) = delete;
    entry& operator=(const entry&) = delete;
    ~entry();
    void enter(const driver& cuda, CUcontext handle);

    const driver* pushed_with = nullptr;
  };

  entry entry_;
  std::shared_ptr<context> home_;
};

}  // namespace cuconst::transfer
