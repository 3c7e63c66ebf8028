// Done stamps leave every clock that is touched, so a clock is as long as the number of streams at work.
#include "tool/observer/order.hpp"

#include <cuda.h>

#include <utility>

#include "tool/util/lists.hpp"

namespace cuconst::tool::observer {
namespace {

// Beyond this many streams at work, the oldest count as done. That keeps time and memory flat in a program
// that makes ever new streams and never waits.
constexpr std::size_t most_streams = 256;

std::shared_ptr<stream> new_stream(handle context, bool is_blocking) {
  return std::make_shared<stream>(stream{context, is_blocking});
}

}  // namespace

bool clock::comes_after(const stamp& earlier) const {
  return earlier.is_done() || any(stamps_, [&](const stamp& each) {
           return each.is_on_stream_of(earlier) && each.number >= earlier.number;
         });
}

void clock::add(const stamp& later) {
  if (later.is_done()) return;
  for (stamp& each : stamps_) {
    if (!each.is_on_stream_of(later)) continue;
    each.number = std::max(each.number, later.number);
    return;
  }
  if (stamps_.size() == most_streams) {
    *stamps_.front().done_until = std::max(*stamps_.front().done_until, stamps_.front().number);
    drop_done();
  }
  stamps_.push_back(later);
}

void clock::join(const clock& other) {
  if (&other == this || other.is_idle()) return;
  drop_done();
  for (const stamp& each : other.stamps_) add(each);
  is_unknown |= other.is_unknown;
}

void clock::finish(std::uint64_t limit) {
  for (const stamp& each : stamps_)
    *each.done_until = std::max(*each.done_until, std::min(each.number, limit));
  drop_done();
}

void clock::drop_done() {
  erase_if(stamps_, [](const stamp& each) { return each.is_done(); });
}

void work_order::create_stream(handle id, handle context, bool is_blocking) {
  streams_[id] = new_stream(context, is_blocking);
}

void work_order::end_context(handle gone) {
  finish_context(gone, clock::no_limit);
  contexts_.erase(gone);
  for (auto each = streams_.begin(); each != streams_.end();)
    each = each->second->context == gone ? streams_.erase(each) : std::next(each);
}

const work_order::shared_stream& work_order::share(const stream_name& name) {
  const bool is_per_thread =
      name.id == CU_STREAM_PER_THREAD || (name.id == nullptr && name.null_is_per_thread);
  const bool is_legacy = !is_per_thread && (name.id == nullptr || name.id == CU_STREAM_LEGACY);
  shared_stream& found = is_per_thread ? contexts_[name.context].by_thread[name.thread]
                         : is_legacy   ? contexts_[name.context].legacy
                                       : streams_[name.id];
  if (!found) found = new_stream(name.context, true);
  return found;
}

void work_order::drop_idle_streams(context_streams& of) {
  erase_if(of.busy, [](const shared_stream& each) {
    each->after.finish(0);
    each->is_listed = !each->after.is_idle();
    return !each->is_listed;
  });
  if (of.by_thread.size() < 2 * of.threads_kept + most_streams) return;
  // Threads end without a word. One that lives on gets a new stream, which is as good as an idle one.
  for (auto each = of.by_thread.begin(); each != of.by_thread.end();)
    each = each->second->is_listed || each->second->capture ? std::next(each) : of.by_thread.erase(each);
  of.threads_kept = of.by_thread.size();
}

stream& work_order::queue_on(const stream_name& name) {
  const shared_stream& found = share(name);
  stream& on = *found;
  context_streams& all = contexts_[on.context];
  if (found == all.legacy) {
    for (const shared_stream& each : all.busy) {
      if (each->is_blocking) on.after.join(each->after);
    }
  } else if (on.is_blocking && all.legacy) {
    on.after.join(all.legacy->after);
  }
  if (on.is_listed) return on;
  const shared_stream kept = found;
  if (all.busy.size() >= most_streams) {
    all.busy.front()->after.finish();
    all.busy.front()->after.is_unknown = false;
  }
  on.is_listed = true;
  drop_idle_streams(all);
  all.busy.push_back(kept);
  return on;
}

stream& work_order::to_finish(const stream_name& name) {
  const shared_stream found = share(name);
  return found == contexts_[found->context].legacy ? queue_on(name) : *found;
}

stamp work_order::next_stamp(stream& on) {
  stamp made{on.done_until, now() + 1};
  stamps_.store(made.number, std::memory_order_relaxed);
  on.after.add(made);
  return made;
}

void work_order::wait(handle event, stream& on) {
  const auto found = events_.find(event);
  if (found != events_.end()) on.after.join(found->second.after);
}

bool work_order::wait_in_capture(handle event, const stream_name& on) {
  const auto found = events_.find(event);
  if (found == events_.end() || !found->second.capture) return false;
  const capture_point& recorded = *found->second.capture;
  stream& waiting = find(on);
  if (waiting.capture) {
    std::vector<handle>& last = waiting.capture->last_nodes;
    for (const handle node : recorded.last_nodes) {
      if (std::count(last.begin(), last.end(), node) == 0) last.push_back(node);
    }
    return true;
  }
  const bool is_open =
      any(captured_, [&](const auto& each) { return each->capture->graph == recorded.graph; });
  if (is_open) begin_capture(on, recorded);
  return is_open;
}

void work_order::begin_capture(const stream_name& on, capture_point start) {
  const shared_stream& found = share(on);
  if (!found->capture) captured_.push_back(found);
  found->capture = std::move(start);
}

void work_order::end_capture(const stream_name& on) {
  if (!find(on).capture) return;
  const handle graph = find(on).capture->graph;
  erase_if(captured_, [&](const shared_stream& each) {
    if (each->capture->graph == graph) each->capture.reset();
    return !each->capture;
  });
}

void work_order::finish(clock& waited_for, std::uint64_t limit) {
  if (std::exchange(waited_for.is_unknown, false)) finish_all(limit);
  waited_for.finish(limit);
}

void work_order::finish_event(handle event, std::uint64_t limit) {
  const auto found = events_.find(event);
  if (found != events_.end()) finish(found->second.after, limit);
}

void work_order::finish_context(handle context, std::uint64_t limit) {
  const auto found = contexts_.find(context);
  if (found == contexts_.end()) return;
  for (const shared_stream& each : found->second.busy) finish(each->after, limit);
}

void work_order::finish_all(std::uint64_t limit) {
  for (auto& [context, all] : contexts_) {
    for (const shared_stream& each : all.busy) each->after.finish(limit);
  }
}

}  // namespace cuconst::tool::observer
