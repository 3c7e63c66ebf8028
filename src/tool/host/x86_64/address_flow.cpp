// A depth-first walk. Two paths that reach one branch with the address in the same places have the same
// future, so the second is dropped. An address that is put in a stack slot and never seen to be loaded again
// has been read some other way, through a table or a struct, and counts as lost.
#include "tool/host/x86_64/address_flow.hpp"

#include <algorithm>
#include <utility>

namespace cuconst::tool::x86_64 {
namespace {

using form = value::form;
using action = placeholder_use::form;

constexpr int deepest_call = 8;
constexpr std::uint64_t most_steps = 20'000;
// Every mention may take the usual number. What it takes beyond that comes from one allowance for the whole
// file, which keeps the total time in proportion to the file's size.
constexpr std::uint64_t usual_steps = 300;
constexpr std::uint64_t allowance = 1'000'000;

bool passes_placeholder(const machine& state) {
  return std::any_of(argument_registers.begin(), argument_registers.end(),
                     [&](reg name) { return state[name].is(form::placeholder); });
}

bool passes_watched(const machine& state) {
  return std::any_of(argument_registers.begin(), argument_registers.end(),
                     [&](reg name) { return state[name].watched() || state.points_at_watched(state[name]); });
}

// Whether a callee could read its caller's stack slots unseen: it is not followed, or it gets a pointer to
// some.
bool may_read_slots(const machine& state, const callee& target) {
  if (target.runtime != nullptr) return target.runtime->name != "__cxa_atexit";
  if (target.ignores_first_argument || !target.returns) return false;
  return !passes_placeholder(state) ||
         std::any_of(argument_registers.begin(), argument_registers.end(), [&](reg name) {
           return state[name].is(form::stack) || state[name].is(form::maybe_stack);
         });
}

}  // namespace

address_flow::address_flow(const image& in, const registrations& registered)
    : image_(in), registration_calls_(registered.calls), callees_(in, registered), spare_steps_(allowance) {}

std::vector<placeholder_use> address_flow::follow(machine state, const instruction& mention,
                                                  std::uint64_t offset, std::uint64_t size) {
  log_ = {};
  log_.size = size;
  state.start_watching(mention, log_, {form::placeholder, offset});
  return follow_from({std::move(state), mention.next()}, mention.address);
}

std::vector<placeholder_use> address_flow::follow_device_address(machine state, const instruction& load) {
  log_ = {};
  state.start_watching(load, log_, {form::device});
  return follow_from({std::move(state), load.next()}, load.address);
}

std::vector<placeholder_use> address_flow::follow_result(machine state, const instruction& call,
                                                         handed_back how) {
  log_ = {};
  state.start_watching_result(log_, {form::device}, how == handed_back::through_argument);
  return follow_from({std::move(state), call.next()}, call.address);
}

std::vector<placeholder_use> address_flow::follow_returned_placeholder(machine state,
                                                                       const instruction& call) {
  log_ = {};
  state.start_watching_result(log_, {form::placeholder}, false);
  return follow_from({std::move(state), call.next()}, call.address);
}

std::vector<placeholder_use> address_flow::follow_argument(std::uint64_t start, const hand_over& handed) {
  log_ = {};
  machine state(image_);
  state.start_watching_argument(log_, argument_registers[handed.argument],
                                {handed.is_device_address ? form::device : form::placeholder});
  return follow_from({std::move(state), start}, start);
}

std::vector<placeholder_use> address_flow::follow_from(path start, std::uint64_t source) {
  uses_.clear();
  explained_ = false;
  looked_up_ = false;
  slots_may_be_read_ = false;
  result_ = handed_back::no;
  returns_placeholder_ = false;
  site_ = source;
  const std::uint64_t borrowed = std::min(spare_steps_, most_steps);
  steps_left_ = usual_steps + borrowed;
  bool may_be_result = false;
  for (const machine& last : explore(std::move(start), 0)) {
    may_be_result |= last[rax].watched() || last[rdx].watched();
    if (last[rax].is(form::device)) result_ = handed_back::as_result;
    returns_placeholder_ |= last[rax].is(form::placeholder);
  }
  spare_steps_ -= borrowed - std::min(borrowed, steps_left_);
  const bool has_unread_slot = log_.stores != log_.loaded;
  const bool is_lost = log_.lost || (has_unread_slot && slots_may_be_read_);
  const bool has_loose_end = may_be_result || has_unread_slot || !(explained_ || log_.touched);
  if (is_lost || (has_loose_end && (looked_up_ || !static_objects_.are_handled_at(source)))) {
    uses_.push_back({action::escape, source, looked_up_ ? host_route::device_address : host_route::unknown});
  }
  return uses_;
}

std::vector<machine> address_flow::explore(path start, int depth) {
  std::vector<machine> returns;
  std::vector<path> forks;
  forks.push_back(std::move(start));
  std::unordered_set<std::uint64_t> seen;
  while (!forks.empty()) {
    path now = std::move(forks.back());
    forks.pop_back();
    if (seen.insert(now.state.watch_signature() ^ now.at).second) walk(now, forks, returns, depth);
  }
  return returns;
}

void address_flow::walk(path& now, std::vector<path>& forks, std::vector<machine>& returns, int depth) {
  const address_range* function = range_holding(image_.functions, now.at);
  // Code runs off a function's end only after a call that does not return.
  while (now.state.holds_watched() && (function == nullptr || function->holds(now.at))) {
    const auto next = steps_left_ != 0 ? decode(image_.bytes_at(now.at), now.at) : std::nullopt;
    if (!next) {
      log_.lost = true;
      return;
    }
    --steps_left_;
    now.at = next->next();
    if (depth == 0) site_ = next->address;
    switch (next->what) {
      case operation::stop:
        return;
      case operation::return_:
        return returns.push_back(std::move(now.state));
      case operation::call:
        if (!call(now.state, *next, target_of(now.state, *next), depth)) return;
        break;
      case operation::branch:
        forks.push_back(now);
        [[fallthrough]];
      case operation::jump: {
        const bool inside = next->target.kind == operand::form::immediate && function != nullptr &&
                            function->holds(next->target.number);
        const callee target = inside ? callee{nullptr, next->target.number} : target_of(now.state, *next);
        if (target.runtime == nullptr && target.body != 0)
          return forks.push_back({std::move(now.state), target.body});
        // A jump through a register may be a switch, whose cases can use whatever is kept.
        log_.lost |= !now.state.read(next->target, next->address).is(form::number);
        if (call(now.state, *next, target, depth)) returns.push_back(std::move(now.state));
        return;
      }
      default:
        now.state.step(*next);
        if (std::exchange(log_.just_loaded, false)) note(action::load, host_route::unknown);
        if (std::exchange(log_.just_stored, false)) note(action::store, host_route::unknown);
    }
  }
}

const callee& address_flow::target_of(machine& state, const instruction& now) {
  const value target = state.read(now.target, now.address);
  return callees_.at(target.is(form::number) ? target.number : 0);
}

bool address_flow::call(machine& state, const instruction& now, const callee& target, int depth) {
  if (target.keeps_registers) return true;
  if (target.ignores_first_argument && state[rdi].is(form::placeholder)) {
    explained_ = true;
    state[rdi] = {};
  }
  slots_may_be_read_ |= may_read_slots(state, target);
  const bool is_known = target.runtime != nullptr && target.runtime->is_fully_known;
  if (!is_known && !target.harmless) log_.lost |= state.exposes_device_address();
  const bool was_in_helper = in_helper_;

  std::vector<machine> returns;
  if (registration_calls_.count(now.address) != 0) {
    explained_ = true;
  } else if (target.launches && passes_placeholder(state)) {
    explained_ = true;
    note(action::launch, host_route::unknown);
  } else if (target.harmless || !passes_watched(state) ||
             (target.runtime != nullptr && call_runtime(state, now, *target.runtime))) {
    // The callee does nothing with it, or what it does has been noted.
  } else if (target.body == 0 || depth == deepest_call) {
    log_.lost = true;
    note_hand_over(state, target);
  } else {
    returns = enter(state, now, target, depth);
  }
  const bool is_helper = std::exchange(in_helper_, was_in_helper);
  const value first = state[rdi];
  state.forget_scratch_registers();
  if (target.runtime != nullptr && target.runtime->returns_destination) state[rax] = first;
  for (const machine& last : returns) state.absorb(last);
  // A pointer variable is often used for one look-up after another. A helper need not always change it.
  for (const value& slot : overwritten_) log_.lost |= state.consume(slot) && is_helper;
  if (depth == 0) overwritten_.clear();
  return target.returns;
}

std::vector<machine> address_flow::enter(machine& state, const instruction& now, const callee& target,
                                         int depth) {
  // Unoptimised code passes through one of CUDA's templates, which in a stripped file has no name.
  const bool may_be_template = target.is_cuda_template || (depth == 0 && image_.symbols.empty());
  in_helper_ |= !may_be_template;
  machine inside = state;
  inside.enter(now.address);
  return explore({std::move(inside), target.body}, depth + 1);
}

bool address_flow::call_runtime(machine& state, const instruction& now, const runtime_function& function) {
  // Other registers can still hold the address by chance, so only a miss in every argument is suspicious.
  bool took_it = false;
  for (std::size_t index = 0; index < argument_registers.size(); ++index) {
    took_it |= pass_argument(state, now, function, index);
  }
  explained_ |= took_it;
  return took_it || function.is_fully_known;
}

// Whether the argument holds the address, in a role that is known.
bool address_flow::pass_argument(machine& state, const instruction& now, const runtime_function& function,
                                 std::size_t index) {
  const value argument = state[argument_registers[index]];
  const argument_role role = function.arguments[index];
  if (role == argument_role::result && state.holds_device_address_at(argument))
    overwritten_.push_back(argument);
  if (argument.is(form::device)) {
    if (role == argument_role::destination) note(action::write, host_route::device_address);
    if (role == argument_role::source) note(action::read, host_route::device_address);
    return role == argument_role::destination || role == argument_role::source ||
           role == argument_role::untouched;
  }
  const bool is_symbol = role == argument_role::written_symbol || role == argument_role::read_symbol ||
                         role == argument_role::located_symbol;
  if (is_symbol && function.is_fully_known && state.holds_placeholder_at(argument))
    note(action::pointer_as_symbol, host_route::symbol);
  if (!argument.is(form::placeholder)) return false;
  switch (role) {
    case argument_role::written_symbol:
    case argument_role::read_symbol:
      note(role == argument_role::written_symbol ? action::write : action::read, function.route);
      break;
    case argument_role::located_symbol:
      looked_up_ = true;
      overwritten_.clear();
      state.store(state[rdi], {form::device}, now.address);
      log_.just_stored = false;  // its role as `result` notes that
      break;
    case argument_role::placed_symbol:
      note_use_after(now);
      break;
    case argument_role::destination:
    case argument_role::source:
      note(role == argument_role::source ? action::load : action::store, host_route::unknown);
      break;
    case argument_role::result:
      note(action::allocation, host_route::unknown);
      break;
    case argument_role::untouched:
      break;
    default:
      return false;
  }
  return true;
}

// Once inlined, cuconst::set and its kin are a call that finds the variable, and one that uses it.
void address_flow::note_use_after(const instruction& placing_call) {
  const std::vector<const callee*> next = next_calls(image_, callees_, placing_call.next());
  const runtime_function* function = next.size() == 1 ? next[0]->runtime : nullptr;
  if (function == nullptr || function->route != host_route::library)
    return note(action::escape, host_route::library);
  const argument_role role = function->arguments[0];
  note(role == argument_role::written_symbol ? action::write
       : role == argument_role::read_symbol  ? action::read
                                             : action::escape,
       host_route::library);
}

void address_flow::note_hand_over(const machine& state, const callee& target) {
  for (std::size_t index = 0; index < argument_registers.size() && !target.imported_as.empty(); ++index) {
    const value& argument = state[argument_registers[index]];
    const auto same = [&](const placeholder_use& use) {
      return use.code == site_ && use.handed.function == target.imported_as && use.handed.argument == index;
    };
    if (!argument.watched() || std::any_of(uses_.begin(), uses_.end(), same)) continue;
    const bool on_device = argument.is(form::device);
    uses_.push_back({action::escape,
                     site_,
                     on_device ? host_route::device_address : host_route::unknown,
                     {target.imported_as, index, on_device}});
  }
}

void address_flow::note(action kind, host_route route) {
  const auto same = [&](const placeholder_use& use) {
    return use.kind == kind && use.code == site_ && use.route == route;
  };
  if (std::none_of(uses_.begin(), uses_.end(), same)) uses_.push_back({kind, site_, route});
}

}  // namespace cuconst::tool::x86_64
