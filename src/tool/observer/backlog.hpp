// A busy loop makes the same few launches and uploads over and over. Judging each as it comes would make the
// program's threads take turns at the observer's lock, with all its tables gone cold in between. So a call
// that repeats an earlier one is only noted, with its stack and its bytes, and another thread judges it
// moments later. Any other call first has the backlog judged, so the order and the findings stay the same. If
// the process dies first, the journal says that some calls were not judged.
//
// To tell a repeat without that lock, a hash of each judged call is kept in a small table. The hash includes
// the process's revision, which changes with anything that decides what a note must hold.
#pragma once

#include <array>
#include <atomic>

#include "tool/observer/api_call.hpp"

namespace cuconst::tool::observer {

class backlog {
 public:
  // Nothing is put off in the first `warm_up` routine calls, so a short program that crashes loses nothing.
  explicit backlog(std::uint64_t warm_up = 1000) : warm_up_(warm_up) {}

  // These two need no lock. A call that is not put off must be judged, after catching up.
  bool put_off(const call_handler& handler, const api_call& call);
  bool is_empty() const { return unjudged_ == 0; }

  // These need the observer's lock.
  void catch_up(observed_process& process);
  // Applies the handler. If its call is routine, repeats of it can then be put off.
  void judge(const call_handler& handler, const api_call& call);
  // Nothing more is put off.
  void close(observed_process& process);

 private:
  struct note {
    routine_call what;
    handle context;
    bool null_is_per_thread;
    caller who;
    call_stack stack;      // null if the call concerns no copy
    std::size_t bytes_at;  // of an upload that has a stack
  };
  struct page {
    std::vector<note> notes;
    std::string bytes;
  };

  // It is held for less time than it takes to put a thread to sleep.
  class spin_lock {
   public:
    void lock();
    void unlock() { is_held_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool> is_held_{false};
  };

  std::atomic<std::uint64_t>& entry_for(std::uint64_t hash) {
    return repeats_[(hash >> 1) % repeats_.size()];
  }

  // Each group of members has its own cache lines, since other threads use it at other times.
  static constexpr std::size_t cache_line = 64;

  alignas(cache_line) spin_lock lock_;
  std::atomic<std::uint32_t> unjudged_{0};
  page filling_;

  alignas(cache_line) stack_recorder stacks_;
  bool is_closed_ = false;
  std::array<std::atomic<std::uint64_t>, 1024> repeats_ = {};

  alignas(cache_line) page judging_;
  std::uint64_t warm_up_;
  // For a note that has none. With null, a stack that is needed after all would be the judging thread's.
  const call_stack unknown_stack_ = std::make_shared<std::vector<std::uint64_t>>();
};

}  // namespace cuconst::tool::observer
