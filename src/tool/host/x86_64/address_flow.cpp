// A depth-first walk. Two paths that reach one branch with the address in the same places have the same
// future, so the second is dropped. An address that is put in a stack slot and never seen to be loaded again
// has been read some other way, through a table or a struct, and counts as lost.
#include "tool/host/x86_64/address_flow.hpp"

#include <cuconst/detail/abi.h>

#include <algorithm>
#include <utility>

#include "tool/host/x86_64/overload_calls.hpp"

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
  return follow_from(std::move(state), mention);
}

std::vector<placeholder_use> address_flow::follow_device_address(machine state, const instruction& load) {
  log_ = {};
  state.start_watching(load, log_, {form::device});
  return follow_from(std::move(state), load);
}

std::vector<placeholder_use> address_flow::follow_result(machine state, const instruction& call,
                                                         handed_back how) {
  log_ = {};
  state.start_watching_result(log_, {form::device},
                              how == handed_back::as_result ? std::nullopt : std::optional(0));
  return follow_from(std::move(state), call);
}

std::vector<placeholder_use> address_flow::follow_second_half(machine state, const instruction& call,
                                                              std::uint64_t size) {
  log_ = {};
  log_.size = size;
  state.start_watching_result(log_, {form::placeholder}, sizeof(cuconst_symbol));
  return follow_from(std::move(state), call, true);
}

std::vector<placeholder_use> address_flow::follow_from(machine state, const instruction& source,
                                                       bool is_identified) {
  uses_.clear();
  explained_ = is_identified;
  looked_up_ = false;
  slots_may_be_read_ = false;
  result_ = handed_back::no;
  awaited_.clear();
  site_ = source.address;
  open_overloads_ = is_identified ? 1 : 0;
  if (is_identified) find_second_half(source, true);
  // The first half's result serves the second half alone, and only a look-up leads any further.
  if (!awaited_.empty() && awaited_[0].first != argument_role::located_symbol) {
    note_overload(awaited_[0].first);
    return uses_;
  }
  const std::uint64_t borrowed = std::min(spare_steps_, most_steps);
  steps_left_ = usual_steps + borrowed;
  bool may_be_result = false;
  for (const machine& last : explore({std::move(state), source.next()}, 0)) {
    may_be_result |= last[rax].watched() || last[rdx].watched();
    if (last[rax].is(form::device)) result_ = handed_back::as_result;
  }
  spare_steps_ -= borrowed - std::min(borrowed, steps_left_);
  const bool has_unread_slot = log_.stores != log_.loaded;
  const bool is_lost = log_.lost || log_.in_vector || (has_unread_slot && slots_may_be_read_);
  const bool has_loose_end = may_be_result || has_unread_slot || !(explained_ || log_.touched);
  if (is_lost || (has_loose_end && (looked_up_ || !static_objects_.are_handled_at(source.address)))) {
    uses_.push_back(
        {action::escape, source.address, looked_up_ ? host_route::device_address : host_route::unknown});
  }
  // An overload may form the address anew for its call of the runtime, or keep it where it was not seen.
  for (const auto& [role, site] : awaited_) {
    site_ = site;
    if (!has_noted_overload(role)) note_overload(role);
  }
  if (is_first_half()) uses_.push_back({action::escape, source.address});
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
  const int open_before = open_overloads_;
  const host_route outer_route = route_;
  if (is_overloads(now.address)) route_ = host_route::overload;

  std::vector<machine> returns;
  const bool identifies = is_identify(state, target);
  if (!identifies) log_.lost |= std::exchange(log_.in_vector, false);
  if (registration_calls_.count(now.address) != 0) {
    explained_ = true;
  } else if (identifies) {
    identify(state, now);
  } else if (target.runtime == nullptr && needs_no_following(now.address)) {
    call_second_half(state, overload_calls_[now.address]);
  } else if (target.launches && passes_placeholder(state)) {
    explained_ = true;
    note(action::launch, host_route::unknown);
  } else if (target.harmless || !passes_watched(state) ||
             (target.runtime != nullptr && call_runtime(state, now, *target.runtime))) {
    // The callee does nothing with it, or what it does has been noted.
  } else if (target.body == 0 || depth == deepest_call) {
    log_.lost = true;
  } else {
    returns = enter(state, now, target, depth);
  }
  const bool is_wrapper = std::exchange(route_, outer_route) == host_route::wrapper;
  if (open_overloads_ > open_before) find_second_half(now, identifies);
  const value first = state[rdi];
  state.forget_scratch_registers();
  if (target.runtime != nullptr && target.runtime->returns_destination) state[rax] = first;
  for (const machine& last : returns) state.absorb(last);
  // A pointer variable is often used for one look-up after another. A wrapper need not always change it.
  for (const value& slot : overwritten_) log_.lost |= state.consume(slot) && is_wrapper;
  if (depth == 0) overwritten_.clear();
  return target.returns;
}

std::vector<machine> address_flow::enter(machine& state, const instruction& now, const callee& target,
                                         int depth) {
  // Unoptimised code passes through one of CUDA's templates, which in a stripped file has no name.
  const bool may_be_template = target.is_cuda_template || (depth == 0 && image_.symbols.empty());
  if (route_ == host_route::symbol && !may_be_template) route_ = host_route::wrapper;
  const int open_before = open_overloads_;
  const bool was_lost = log_.lost;
  const std::set<std::uint64_t> earlier_stores = log_.stores;
  machine inside = state;
  inside.enter(now.address);
  std::vector<machine> returns = explore({std::move(inside), target.body}, depth + 1);

  // The first half of an overload keeps nothing, so whatever was not understood in it is no escape.
  if (open_overloads_ > open_before) {
    log_.lost = was_lost;
    for (const std::uint64_t store : log_.stores) {
      if (earlier_stores.count(store) == 0) log_.loaded.insert(store);
    }
  }
  return returns;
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
  if (role >= argument_role::written_call) {
    if (!state.consume(argument)) return false;
    if (role == argument_role::written_call) note(action::write, host_route::library);
    if (role == argument_role::read_call) note(action::read, host_route::library);
    return true;
  }
  if (role == argument_role::result && state.holds_device_address_at(argument))
    overwritten_.push_back(argument);
  if (argument.is(form::device)) {
    if (role == argument_role::destination) note(action::write, host_route::device_address);
    if (role == argument_role::source) note(action::read, host_route::device_address);
    return role == argument_role::destination || role == argument_role::source ||
           role == argument_role::untouched;
  }
  if (!argument.is(form::placeholder)) return false;
  switch (role) {
    case argument_role::written_symbol:
    case argument_role::read_symbol:
      note(role == argument_role::written_symbol ? action::write : action::read,
           function.route == host_route::symbol ? route_ : function.route);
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
  const std::vector<next_call> next = next_calls(image_, callees_, placing_call.next());
  const runtime_function* function = next.size() == 1 ? next[0].target->runtime : nullptr;
  if (function == nullptr || function->route != host_route::library)
    return note(action::escape, host_route::library);
  const argument_role role = function->arguments[0];
  note(role == argument_role::written_symbol ? action::write
       : role == argument_role::read_symbol  ? action::read
                                             : action::escape,
       host_route::library);
}

void address_flow::note(action kind, host_route route) {
  const auto same = [&](const placeholder_use& use) {
    return use.kind == kind && use.code == site_ && use.route == route;
  };
  if (std::none_of(uses_.begin(), uses_.end(), same)) uses_.push_back({kind, site_, route});
}

}  // namespace cuconst::tool::x86_64
