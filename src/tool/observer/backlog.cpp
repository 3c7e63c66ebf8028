#include "tool/observer/backlog.hpp"

#include <mutex>
#include <thread>

#include "tool/observer/descriptors.hpp"

namespace cuconst::tool::observer {
namespace {

constexpr std::size_t most_notes = 4096;
constexpr std::size_t most_bytes = 1 << 20;
constexpr std::uint64_t largest_noted_upload = 4096;

// The lowest bit of an entry in the table says that the call concerns a copy, so its stack and bytes matter.
constexpr std::uint64_t concerns_copy = 1;

// Work that made a node was captured.
bool is_routine(const call_handler& handler, const api_call& call) {
  return handler.as_routine != nullptr && call.thread.new_node == nullptr;
}

// The stream makes no difference to what a note must hold.
std::uint64_t hash_of(const routine_call& what, const api_call& call) {
  std::uint64_t hash = call.process.revision();
  for (const std::uint64_t word : {static_cast<std::uint64_t>(what.kind), what.target, what.source, what.size,
                                   reinterpret_cast<std::uint64_t>(call.context)})
    hash = mixed(hash ^ word, 0);
  return hash & ~concerns_copy;
}

}  // namespace

void backlog::spin_lock::lock() {
  constexpr int turns_before_yielding = 1 << 14;
  for (int turn = 1; is_held_.load(std::memory_order_relaxed) || is_held_.exchange(true); ++turn) {
    if (turn % turns_before_yielding == 0) std::this_thread::yield();
  }
}

bool backlog::put_off(const call_handler& handler, const api_call& call) {
  if (!is_routine(handler, call)) return false;
  const routine_call what = handler.as_routine(call);
  const std::uint64_t hash = hash_of(what, call);
  const std::uint64_t known = entry_for(hash).load(std::memory_order_relaxed);
  if ((known & ~concerns_copy) != hash) return false;
  if (what.kind == routine_call::form::look_up) return true;  // it tells nothing new

  const std::lock_guard mine(lock_);
  if (is_closed_ || filling_.notes.size() == most_notes || filling_.bytes.size() > most_bytes) return false;
  const bool matters = (known & concerns_copy) != 0;
  filling_.notes.push_back({what, call.context, call.null_is_per_thread, call.thread.who,
                            matters ? stacks_.current() : nullptr, filling_.bytes.size()});
  // These bytes could be read when the call was judged, and the driver has just accepted them again.
  if (matters && what.kind == routine_call::form::upload)
    filling_.bytes.append(reinterpret_cast<const char*>(what.source), what.size);
  if (what.kind == routine_call::form::launch) ++call.thread.who.launches;
  if (unjudged_++ == 0) call.process.log.totals().cut_short = 1;
  return true;
}

void backlog::catch_up(observed_process& process) {
  if (is_empty()) return;
  {
    const std::lock_guard mine(lock_);
    std::swap(filling_, judging_);
  }
  for (note& each : judging_.notes) {
    thread_state thread{each.who};
    const api_call call{process, thread, each.context, nullptr, "", each.null_is_per_thread};
    const routine_call& what = each.what;
    const char* const bytes = each.stack ? &judging_.bytes[each.bytes_at] : nullptr;
    if (!each.stack) each.stack = unknown_stack_;
    if (what.kind == routine_call::form::launch) {
      kernel_launch launch{each.context, reinterpret_cast<handle>(what.target)};
      launch.stack = std::move(each.stack);
      call.submit(std::move(launch), what.stream);
    } else {
      transfer upload = copy_of(what.target, what.source, what.size);
      upload.stack = std::move(each.stack);
      upload.noted_bytes = bytes;
      call.submit(std::move(upload), what.stream);
    }
  }
  // Only now, so that a call which begins to wait meanwhile does not pass over this work.
  {
    const std::lock_guard mine(lock_);
    if ((unjudged_ -= judging_.notes.size()) == 0) process.log.totals().cut_short = 0;
  }
  judging_.notes.clear();
  judging_.bytes.clear();
}

void backlog::judge(const call_handler& handler, const api_call& call) {
  observed_process& process = call.process;
  const std::uint64_t unseen_before = process.log.totals().unseen_writes;
  handler.apply(call);
  if (!is_routine(handler, call)) return;
  if (warm_up_ != 0 && --warm_up_ != 0) return;

  const routine_call what = handler.as_routine(call);
  // A note does not hold what would have to be searched for an exposed copy's address.
  if (what.kind != routine_call::form::look_up && process.copies.has_exposed_copies()) return;
  bool matters = false;
  if (what.kind == routine_call::form::launch) {
    const auto function = reinterpret_cast<handle>(what.target);
    if (process.is_engine_kernel(function)) return;
    matters = process.copies.has_watched_reads(call.context, function);
  } else if (what.kind == routine_call::form::upload) {
    matters = process.copies.followed_part({what.target, what.size}).size != 0;
    if (matters && (what.size > largest_noted_upload || process.log.totals().unseen_writes != unseen_before))
      return;
  }
  const std::uint64_t hash = hash_of(what, call);
  entry_for(hash) = hash | (matters ? concerns_copy : 0);
}

void backlog::close(observed_process& process) {
  {
    const std::lock_guard mine(lock_);
    is_closed_ = true;
  }
  catch_up(process);
}

}  // namespace cuconst::tool::observer
