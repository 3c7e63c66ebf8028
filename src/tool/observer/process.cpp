// Most transfers of a program have nothing to do with its variables, so the source is read only for the part
// that lands in a copy.
#include "tool/observer/process.hpp"

#include <cuda.h>

#include "tool/util/lists.hpp"

namespace cuconst::tool::observer {
namespace {

// Structures and tables of pointers are small, and bulk data is not worth searching for addresses.
constexpr std::uint64_t largest_searched_upload = 4096;
constexpr std::uint64_t most_recorded_bytes = 4096;

std::optional<bytes> packed_arguments(void* const* extra) {
  const void* buffer = nullptr;
  const std::size_t* size = nullptr;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const std::size_t*>(extra[1]);
  }
  return buffer != nullptr && size != nullptr ? std::optional(bytes(buffer, *size)) : std::nullopt;
}

}  // namespace

void observed_process::end_context(handle gone) {
  green_devices.erase(gone);
  order.end_context(gone);
  copies.end_context(gone, stacks_);
}

void observed_process::name_kernel(handle function, handle module, const char* name, handle owner) {
  if (starts_with(name, "cuconst_scatter_")) {
    engine_kernels_.insert(function);
  } else {
    engine_kernels_.erase(function);
    copies.name_kernel(function, module, name, owner);
  }
}

call_stack observed_process::new_refused_call(int status, std::uint64_t argument) {
  // A loop can pass ever new pointers. And once the runtime is unloading, at exit, no kernel misses a value.
  constexpr std::size_t most_at_one_place = 32;
  constexpr int runtime_is_unloading = 4;
  if (status == runtime_is_unloading) return nullptr;
  call_stack stack = stacks_.current();
  std::set<std::uint64_t>& seen = refused_calls_[{*stack, status}];
  return seen.size() < most_at_one_place && seen.insert(argument).second ? stack : nullptr;
}

void observed_process::report(observed_call what, const call_stack& stack) {
  what.stack = in_files(stack);
  log.add(what);
}

kernel_launch observed_process::launch_of(handle in, handle function, void* const* arguments,
                                          void* const* extra) {
  kernel_launch launch{in, function};
  launch.by_engine = is_engine_kernel(function);
  if (!copies.has_exposed_copies()) return launch;
  if (const auto packed = packed_arguments(extra)) {
    copies.search_for_addresses(*packed);
  } else {
    launch.blind = !copies.search_arguments(function, arguments);
  }
  return launch;
}

void observed_process::perform(const work& what, stream& on, caller& who, host_memory::moment when) {
  if (const auto* copy = std::get_if<transfer>(&what)) return perform(*copy, on, who, when);
  if (const auto* launch = std::get_if<kernel_launch>(&what)) return perform(*launch, on, who);
  if (const auto* record = std::get_if<event_record>(&what)) return order.record(record->event, on);
  if (const auto* wait = std::get_if<event_wait>(&what)) return order.wait(wait->event, on);
  if (const auto* unknown = std::get_if<unknown_work>(&what)) return perform(*unknown, who);
  if (std::holds_alternative<hidden_wait>(what)) on.after.is_unknown = true;
  if (std::holds_alternative<conditional_node>(what)) ++log.totals().conditional_nodes;
  if (std::holds_alternative<host_function>(what)) memory.expect_host_function();
  // Either may tell the host that the work before it is done, at a moment that cannot be seen.
  if (std::holds_alternative<host_function>(what) || std::holds_alternative<hidden_signal>(what))
    on.after.finish();
}

void observed_process::replay(handle executable, stream& on, caller& who) {
  graphs::replay& graph = recorded.replay_of(executable);
  // Each launch of a graph comes after its last one, on whichever stream.
  on.after.join(graph.end);
  for (stream& branch : graph.branches) branch.after = on.after;
  for (step& each : graph.steps) {
    stream& lane = each.lane == 0 ? on : graph.branches[each.lane - 1];
    for (const std::size_t earlier : each.waits_for) lane.after.join(graph.steps[earlier].end);
    for (const work& part : each.what) perform(part, lane, who, host_memory::moment::replay);
    if (each.is_waited_for) each.end = lane.after;
  }
  for (const stream& branch : graph.branches) on.after.join(branch.after);
  graph.end = on.after;
  graph.end.is_unknown = false;
}

void observed_process::perform(const kernel_launch& what, stream& on, caller& who) {
  if (what.blind) copies.forget_exposed_copies(who);
  if (what.by_engine) return;
  ++log.totals().launches;
  queued_call call(order, on, stacks_, who, what.stack);
  if (what.judged) copies.launch(what.context, what.function, call);
  ++who.launches;
}

void observed_process::perform(const unknown_work& what, caller who) {
  if (unknown_work_.insert(what.name).second)
    log.add_unjudged("the program uses " + what.name + ", which this version of cuconst cannot follow");
  copies.forget_all_copies(who);
  order.finish_all();
}

bool observed_process::has_returned(const std::vector<return_slot>& returns) {
  return any(returns, [&](const return_slot& slot) {
    const char* word = memory.read(slot.place, sizeof slot.value, host_memory::moment::now);
    return word == nullptr || bytes(word, sizeof slot.value).read<std::uint64_t>(0) != slot.value;
  });
}

void observed_process::check_source(const transfer& what) {
  recorded_source& source = *what.recorded;
  const bool is_dead = has_returned(source.returns);
  if (!is_dead && !what.recorded_again) return;
  source.is_reported = true;
  hazard found;
  found.kind = is_dead ? hazard::form::dead_source : hazard::form::reused_source;
  const byte_span whole{0, source.bytes.size()};
  if (const char* now = memory.read(what.from, whole.size(), host_memory::moment::now)) {
    const value_pair values{whole, now, source.bytes.data()};
    if (values.first_difference(whole) != whole.end) found.values = values.describe(whole);
  }
  found.launch_stack = in_files(stacks_.current());
  found.write_stack = in_files(source.stack);
  if (!is_dead) found.other_stack = in_files(what.recorded_again->stack);
  copies.report_source(what.extent(), found);
}

void observed_process::perform(const transfer& what, stream& on, caller who, host_memory::moment when) {
  if (when != host_memory::moment::now) memory.expect_write(what.to);
  const std::uint64_t followed = copies.followed_part(what.extent()).size;
  const bool small = what.width >= sizeof(void*) && what.width <= largest_searched_upload;
  if (what.kind == transfer::source::memory && small && copies.has_exposed_copies()) {
    const char* bytes = memory.read(what.from, what.width, host_memory::moment::now);
    if (bytes != nullptr) copies.search_for_addresses({bytes, what.width});
  }
  if (followed == 0 && what.may_signal) on.after.finish();
  if (followed == 0) return;
  if (what.recorded && !what.recorded->is_reported) check_source(what);
  queued_call call(order, on, stacks_, who, what.stack);
  for (std::uint64_t row = 0; row < what.rows; ++row) {
    const tracker::range part = copies.followed_part({what.to + row * what.to_pitch, what.width});
    if (part.size != 0) copies.write(part, bytes_of(what, row, part, when), call);
  }
}

const char* observed_process::bytes_of(const transfer& what, std::uint64_t row, tracker::range part,
                                       host_memory::moment when) {
  const std::uint64_t skipped = part.start - (what.to + row * what.to_pitch);
  if (what.kind == transfer::source::unseen) return nullptr;
  if (what.kind == transfer::source::memory) {
    const std::uint64_t start = what.from + row * what.from_pitch + skipped;
    if (what.noted_bytes == nullptr) return memory.read(start, part.size, when);
    return memory.is_settled(start, when) ? what.noted_bytes + skipped : nullptr;
  }
  pattern_.resize(part.size);
  for (std::uint64_t at = 0; at < part.size; ++at) {
    pattern_[at] = static_cast<char>(what.from >> (skipped + at) % 8 * 8);
  }
  return pattern_.data();
}

void observed_process::prepare_for_graph(work_list& what, bool is_captured) {
  for (work& each : what) {
    auto* launch = std::get_if<kernel_launch>(&each);
    if (launch != nullptr && !launch->stack && copies.knows_kernel(launch->function))
      launch->stack = stacks_.current();
    auto* copy = std::get_if<transfer>(&each);
    if (copy == nullptr || copy->stack || copies.followed_part(copy->extent()).size == 0) continue;
    copy->stack = stacks_.current();
    if (copy->kind != transfer::source::memory) continue;
    const std::uint64_t size = std::min(copy->width, most_recorded_bytes);
    if (const char* source = memory.read(copy->from, size, host_memory::moment::now)) {
      copy->recorded = std::make_shared<recorded_source>(
          recorded_source{{source, size}, returns_from_frame_of(copy->from), is_captured, copy->stack});
    }
  }
}

void observed_process::lose_sight_of(const work_list& what) {
  for (const work& each : what) {
    if (const auto* copy = std::get_if<transfer>(&each)) copies.escape(copy->extent());
    const auto* launch = std::get_if<kernel_launch>(&each);
    if (launch != nullptr && launch->blind) copies.escape_exposed_copies();
    if (const auto* unknown = std::get_if<unknown_work>(&each)) perform(*unknown, {});
  }
}

}  // namespace cuconst::tool::observer
