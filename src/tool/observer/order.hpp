// Tells whether CUDA runs one piece of work before another, from streams, events and waiting calls alone. So
// the answer does not depend on which of the two happened to be first.
//
// Each read or write of a constant gets a *stamp*: its stream, and a number that rises throughout the
// process. Each stream and event has a *clock*: for every stream, the last stamp that it comes after. A wait
// joins two clocks. When the host has waited for a clock, all its stamps are *done*.
//
// Mutexes and barriers cannot be seen, so what one thread has waited for counts as done for all. Wherever
// else order is in doubt it is assumed, which can hide a race but cannot make one.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

namespace cuconst::tool::observer {

using handle = const void*;

struct stamp {
  std::shared_ptr<std::uint64_t> done_until;  // one for each stream, and so also its identity
  std::uint64_t number = 0;

  bool is_done() const { return number <= *done_until; }
  bool is_on_stream_of(const stamp& other) const { return done_until == other.done_until; }
};

class clock {
 public:
  static constexpr std::uint64_t no_limit = UINT64_MAX;

  bool comes_after(const stamp& earlier) const;
  void add(const stamp& later);
  void join(const clock& other);
  // Its stamps are done, but for those with a number above `limit`.
  void finish(std::uint64_t limit = no_limit);
  bool is_idle() const { return stamps_.empty() && !is_unknown; }

  // It also comes after a wait for a value in memory or a semaphore, and so perhaps after anything.
  bool is_unknown = false;

 private:
  void drop_done();

  std::vector<stamp> stamps_;
};

// Where a stream that is being captured stands in its graph.
struct capture_point {
  handle graph;
  std::vector<handle> last_nodes;
};

struct stream {
  handle context = nullptr;
  bool is_blocking = false;  // it takes turns with the legacy stream
  clock after = {};
  std::optional<capture_point> capture = {};
  bool is_listed = false;  // among its context's busy streams
  std::shared_ptr<std::uint64_t> done_until = std::make_shared<std::uint64_t>(0);
};

// A stream as a call names it.
struct stream_name {
  handle id;
  handle context;
  std::uint64_t thread;
  bool null_is_per_thread;
};

class work_order {
 public:
  void create_stream(handle id, handle context, bool is_blocking);
  void destroy_stream(handle id) { streams_.erase(id); }
  void destroy_event(handle event) { events_.erase(event); }
  void end_context(handle gone);

  stream& find(const stream_name& name) { return *share(name); }
  // The same, for work that is put on it now.
  stream& queue_on(const stream_name& name);
  // The same, for a call that only waits for it. That does not cover the legacy stream's work.
  stream& to_finish(const stream_name& name);
  stamp next_stamp(stream& on);

  void record(handle event, const stream& on) { events_[event] = {on.after, std::nullopt}; }
  void wait(handle event, stream& on);

  // In a capture these two make edges of the graph.
  void record_in_capture(handle event, const stream& on) { events_[event].capture = on.capture; }
  // Returns false unless the event was recorded in a capture.
  bool wait_in_capture(handle event, const stream_name& on);
  void begin_capture(const stream_name& on, capture_point start);
  void end_capture(const stream_name& on);

  // The number of the last stamp. It may be asked for without the observer's lock, as a waiting call begins,
  // and is then that call's `limit`: what other threads queue meanwhile is not waited for.
  std::uint64_t now() const { return stamps_.load(std::memory_order_relaxed); }
  void finish(clock& waited_for, std::uint64_t limit);
  void finish_event(handle event, std::uint64_t limit);
  void finish_context(handle context, std::uint64_t limit);
  void finish_all(std::uint64_t limit = clock::no_limit);

 private:
  using shared_stream = std::shared_ptr<stream>;
  struct context_streams {
    shared_stream legacy;
    std::unordered_map<std::uint64_t, shared_stream> by_thread;
    std::size_t threads_kept = 0;
    std::vector<shared_stream> busy;  // a stream's work outlasts the stream
  };
  struct recorded_event {
    clock after;
    std::optional<capture_point> capture;
  };

  const shared_stream& share(const stream_name& name);
  static void drop_idle_streams(context_streams& of);

  std::unordered_map<handle, context_streams> contexts_;
  std::unordered_map<handle, shared_stream> streams_;
  std::unordered_map<handle, recorded_event> events_;
  std::vector<shared_stream> captured_;
  std::atomic<std::uint64_t> stamps_{0};
};

}  // namespace cuconst::tool::observer
