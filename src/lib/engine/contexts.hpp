// How a call finds its context. Hold no lock or turn.
#pragma once

#include "state.hpp"

namespace CUCONST_LIB {

// Makes a context current for a scope.
class in_context {
 public:
  in_context(engine& engine, context_handle handle, bool may_be_reset = true);
  // That of the route's stream.
  in_context(engine& engine, const cuconst_route& path);

  context& operator*() const { return *meant_; }
  context_handle handle() const { return handle_; }  // which may be a green context's
  variable_state& state_of(variable& shared) const;
  shared_ptr<gpu_context> device() const;  // of its present life

 private:
  engine& engine_;
  context_handle handle_;
  entered entered_;
  context* meant_ = nullptr;
};

// A stream that work is about to be queued on.
struct lane : stream_facts {
  // Throws a failure if the stream cannot be used, or cannot be waited for when the caller will.
  lane(gpu& driver, const in_context& inside, stream_handle stream, bool will_wait);

  const context* owner;
  context_handle owner_handle;
};

// The current context. A thread that has none gets the one that a runtime chooses, which is null if none can
// be asked. The caller's is asked even while its image starts if it `is_in_use` anyway.
context_handle runtime_context(engine& engine, const cuconst_image* caller, bool is_in_use);

// These start a device where the caller's runtime would.
context_handle current_context(engine& engine, const cuconst_image* caller);
vector<context_handle> all_contexts(engine& engine, const cuconst_image* caller);

}  // namespace CUCONST_LIB
