// How writes are ordered.
//
// Work on one stream runs in order, so a write followed by a launch needs nothing from this file. Two streams
// that write the same bytes race, and with several copies each copy could get another winner. So a *fence*,
// which is an event, is recorded behind every write, and a later write of those bytes on another stream waits
// for it on the GPU, while the host goes on. With one copy the race is left as it is in CUDA.
//
// A hold counts as a write of the whole variable, and its fence is recorded again when it ends:
//
//   stream A   write 1 - fence .                                 . write 3
//                               \                               /
//   stream B                     ` write 2 - kernel - fence ---'           (a hold on B)
//
// On the host a hold belongs to one thread, and the others wait until it ends, because only then is there a
// fence to wait for.
//
// The launch of a graph that writes the variable is ordered like a write, with its fence behind the whole
// graph. That graph may go on to poll a __device__ variable until the host writes it, so only a constant's
// writes and holds wait for such a fence.
//
// A launch can also come from code that is not linked with the library. For holds to work there, the graph
// must order itself. It cannot wait for fences, since they come and go, but it can wait for and record one
// event that exists already. So once a variable has been held, a captured write does both with the *graph
// event*, and from then on so does every other write.
#include "order.hpp"

#include "engine.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

// True if the chain of holders who wait for each other leads back to this thread. Needs the mutex.
bool would_deadlock(const engine& engine, const variable_state* wanted) {
  for (std::size_t steps = 0; steps <= engine.waiting_for_holds.size(); ++steps) {
    if (wanted->holder == os::this_thread()) return true;
    const auto next = engine.waiting_for_holds.find(wanted->holder);
    if (next == engine.waiting_for_holds.end()) break;
    wanted = next->second;
  }
  return false;
}

void wait_for_hold(engine& engine, variable_state& here) {
  {
    const std::lock_guard lock(engine.mutex);
    if (would_deadlock(engine, &here)) {
      throw failure{"its holder is waiting for a variable that this thread holds; take both with batch::hold",
                    code::illegal_state, false, &here.shared.title};
    }
    engine.waiting_for_holds[os::this_thread()] = &here;
  }
  {
    // Once only: the next holder may be another thread, and so may close a circle.
    std::unique_lock mine(here.turn);
    ++here.waiters;
    if (here.holder != 0) here.hold_ended.wait(mine);
    --here.waiters;
    // A thread that holds again and again is fastest left alone, since each change of stream costs the GPU a
    // wait. So a waiter that has lost to one rests, and no other is woken meanwhile.
    if (here.holder != 0) {
      ++here.resting_waiters;
      here.hold_ended.wait_for(mine, std::chrono::microseconds(200));
      --here.resting_waiters;
    }
  }
  const std::lock_guard lock(engine.mutex);
  engine.waiting_for_holds.erase(os::this_thread());
}

fence_set::kinds awaited_fences(const variable_state& here) {
  if (here.was_held) return fence_set::kinds::all;
  if (here.sites.size() < 2) return fence_set::kinds::none;
  return here.kernels_may_write ? fence_set::kinds::of_writes : fence_set::kinds::all;
}

captured_end& captured_end_in(variable_state& here, const stream_facts& captured) {
  captured_end* unused = nullptr;
  for (captured_end& each : here.captured_ends) {
    if (each.capture == captured.id) return each;
    if (each.lent.use_count() == 1) unused = &each;
  }
  if (unused != nullptr) return *unused = {captured.id, unused->event, unused->lent, false};
  return here.captured_ends.push_back(captured_end{captured.id, here.device->create_event(), make_token()});
}

// From now on the graph event stands for all writes, so it must first catch up with the fences.
void make_graph_event(variable_state& here) {
  gpu_context& device = *here.device;
  event_handle made = device.create_event();
  const temporary_stream joint(device.driver, device.handle);
  order_after_all(here, {joint.handle()});
  device.driver.record(made, joint.handle());
  here.graph_event = made;
}

void record_fence(const target& written, const stream_facts& stream, write_kind kind) {
  variable_state& here = *written.here;
  gpu& driver = here.device->driver;
  if (here.graph_event != nullptr) driver.record(here.graph_event, stream.handle, stream.is_captured());
  if (!stream.is_captured()) {
    here.fences.record(*here.device, stream, written.part, awaited_fences(here),
                       kind == write_kind::graph && awaited_fences(here) != fence_set::kinds::all);
  } else if (here.graph_event != nullptr) {
    captured_end& end = captured_end_in(here, stream);
    driver.record(end.event, stream.handle);
    end.is_recorded = true;
  }
}

// Touching the legacy stream while another stream is captured would end that capture, so a hold that ends
// then leaves its fence for the next write to record. Another stream may be gone by now.
void record_missing_fence(variable_state& here) {
  const char* const cause = "a hold ended during a capture; end a hold before the capture begins";
  if (here.unended_hold != legacy_stream()) {
    here.unended_hold = nullptr;
    fail_because(cause, code::illegal_state);
  }
  const entered inside(here.device->driver, here.device->handle);
  try {
    record_fence({&here, all_bytes}, here.device->driver.examine(legacy_stream()), write_kind::plain);
  } catch (const failure& problem) {
    if (problem.code != code::capture_is_elsewhere) throw;
    fail_because(cause, code::illegal_state);
  }
  here.unended_hold = nullptr;
}

void record_end(engine& engine, const hold& held) {
  const in_context inside(engine, held.stream.owner_handle);
  if (held.device->has_ended) return;
  stream_facts now = held.stream;
  bool is_possible = true;
  try {
    now = held.device->driver.examine(held.stream.handle);
    is_possible = held.stream.is_captured() || !now.is_captured();
  } catch (const failure& cause) {
    if (cause.code != code::capture_is_elsewhere) throw;
    is_possible = false;
  }
  for (const target& each : held.targets) {
    const std::lock_guard mine(each.here->turn);
    if (each.here->hold_depth > 1) continue;
    if (is_possible) {
      // A hold that outlasts its capture has waited for nothing yet.
      if (held.stream.is_captured() && !now.is_captured()) order_after_all(*each.here, now);
      record_fence(each, now, write_kind::plain);
    } else {
      each.here->unended_hold = held.stream.handle;
    }
  }
}

}  // namespace

void turn::locks::lock() {
  for (const target& each : *this) each.here->turn.lock();
  are_locked = true;
}

// Those who wait for a hold are woken one at a time, each by the one before.
void turn::locks::unlock() {
  if (!std::exchange(are_locked, false)) return;
  for (const target& each : *this) {
    const bool is_wanted = each.here->waiters != 0 && each.here->holder == 0;
    each.here->turn.unlock();
    if (is_wanted) each.here->hold_ended.notify_one();
  }
}

template <class Step>
void turn::for_each(Step step) const {
  for (const target& each : locks_) {
    try {
      step(*each.here);
    } catch (failure& cause) {
      cause.title = &each.here->shared.title;
      throw;
    }
  }
}

turn::turn(engine& engine, const target* first, std::size_t count, const reach& wanted,
           stream_handle writing_on)
    : engine_(engine), locks_{first, count} {
  take(wanted, writing_on);
}

turn::turn(engine& engine, variable_state& here, const reach& wanted, stream_handle writing_on)
    : engine_(engine), only_{&here, all_bytes}, locks_{&only_, 1} {
  take(wanted, writing_on);
}

void turn::lock_and_refresh() {
  locks_.lock();
  for (const target& each : locks_) refresh(engine_, *each.here);
}

variable_state* turn::held_by_another(stream_handle writing_on) const {
  for (const target& each : locks_) {
    const std::uintptr_t holder = each.here->holder;
    if (holder != 0 && holder != os::this_thread()) return each.here;
    if (holder != 0 && each.here->held_stream != writing_on) {
      throw failure{"this thread holds it on another stream; write on the held stream, or end the hold first",
                    code::illegal_state, false, &each.here->shared.title};
    }
  }
  return nullptr;
}

void turn::take(const reach& wanted, stream_handle writing_on) {
  lock_and_refresh();
  vector<question> questions;
  for_each([&](variable_state& here) { list_questions(engine_, here, wanted, questions); });
  if (!questions.empty()) {
    locks_.unlock();
    ask(engine_, questions);
    lock_and_refresh();
    for_each([&](variable_state& here) { admit(engine_, here, questions); });
  }
  if (writing_on == nullptr) return;
  while (variable_state* const held = held_by_another(writing_on)) {
    locks_.unlock();
    wait_for_hold(engine_, *held);
    lock_and_refresh();
  }
}

void order_before_write(engine& engine, const target& written, const lane& stream, write_kind kind) {
  variable_state& here = *written.here;
  gpu& driver = here.device->driver;
  if (here.unended_hold != nullptr) record_missing_fence(here);
  if (!stream.is_captured()) here.writing_stream = stream.id;
  if (kind == write_kind::hold && !here.was_held) {
    if (has_live_graphs(here) && !engine.sees_graphs) {
      fail_because(
          "a graph that writes it was captured before its first hold, and cuconst does not see that graph's "
          "launches; hold the variable once before the capture",
          code::illegal_state);
    }
    here.was_held = true;
  }
  if (!stream.is_captured()) here.fences.order_after(driver, stream, written.part, awaited_fences(here));
  if (stream.is_captured() && here.was_held && here.graph_event == nullptr) make_graph_event(here);
  if (here.graph_event == nullptr) return;
  if (stream.is_captured() && captured_end_in(here, stream).is_recorded) {
    driver.order_after(captured_end_in(here, stream).event, stream.handle);
  } else {
    driver.order_after(here.graph_event, stream.handle, stream.is_captured());
  }
}

void order_after_write(const target& written, const lane& stream, write_kind kind) {
  variable_state& here = *written.here;
  if (kind == write_kind::hold && stream.is_captured()) return;  // its end follows
  if (stream.owner == &here.owner || stream.is_captured()) return record_fence(written, stream, kind);

  // Our events cannot be recorded on another context's stream, but a stream of ours can wait for one of its.
  gpu& driver = here.device->driver;
  const temporary_stream own(driver, here.device->handle);
  const std::shared_ptr<void> event(driver.create_event(),
                                    [&](event_handle made) { driver.destroy_event(made); });
  driver.record(event.get(), stream.handle);
  driver.order_after(event.get(), own.handle());
  record_fence(written, driver.examine(own.handle()), kind);
}

void order_after_all(variable_state& here, const stream_facts& stream) {
  here.fences.order_after(here.device->driver, stream, all_bytes, fence_set::kinds::all);
  if (here.graph_event != nullptr) here.device->driver.order_after(here.graph_event, stream.handle);
}

void wait_for_writes(variable_state& here) {
  const temporary_stream joint(here.device->driver, here.device->handle);
  order_after_all(here, {joint.handle()});
  here.device->driver.finish(joint.handle());
}

void wait_for_writes(engine& engine, variable_state& here, bool and_reads) {
  unique_ptr<temporary_stream> joint;
  {
    const turn mine(engine, here);
    joint.reset(new temporary_stream(here.device->driver, here.device->handle));
    order_after_all(here, {joint->handle()});
    if (and_reads)
      here.queued_reads.order_after(here.device->driver, {joint->handle()}, all_bytes, fence_set::kinds::all);
  }
  engine.driver().finish(joint->handle());
}

void find_some_copy(engine& engine, variable_state& here, const cuconst_image* caller) {
  for (const reach::kind how_far : {reach::in_use, reach::everything}) {
    const turn mine(engine, here, {how_far, caller});
    if (here.copy_count() != 0) return;
  }
}

void confirm_at_rest(engine& engine, variable_state& here, callback<std::string> look) {
  if (const turn mine(engine, here); look().empty()) return;
  wait_for_writes(engine, here);
  const turn mine(engine, here);
  wait_for_writes(here);  // there is seldom more to wait for
  if (std::string problem = look(); !problem.empty()) fail_because(std::move(problem), code::illegal_state);
}

token captured_end_token(variable_state& here, const stream_facts& captured) {
  return here.graph_event != nullptr ? captured_end_in(here, captured).lent : nullptr;
}

hold* begin_hold(const lane& stream, const target* first, std::size_t count) {
  auto* const made = new hold{stream, {first, first + count}, first->here->device};
  for (const target& each : made->targets) {
    each.here->holder = os::this_thread();
    each.here->held_stream = stream.handle;
    ++each.here->hold_depth;
  }
  return made;
}

void release(engine& engine, hold* held) noexcept {
  quietly([&] {
    try {
      if (!held->device->has_ended && !held->device->is_given_back) record_end(engine, *held);
    } catch (const failure& cause) {
      if (cause.code == code::capture_is_broken) return;  // that work will never run
      fail_with("later writes may not wait for the work of a hold: " + cause.message, cause.code);
    }
  });
  for (const target& each : held->targets) {
    {
      const std::lock_guard mine(each.here->turn);
      if (--each.here->hold_depth == 0) each.here->holder = 0;
    }
    if (each.here->resting_waiters == 0) each.here->hold_ended.notify_one();
  }
  delete held;
}

}  // namespace CUCONST_LIB
