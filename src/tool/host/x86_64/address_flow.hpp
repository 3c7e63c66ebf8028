// Steps 3 and 4 of host/uses.hpp. Follows one mention of a placeholder along every path, and into
// the functions that it is passed to, until no register or stack slot holds it any more:
//
//   lea  rax, [gravity]        the mention; rax holds the address
//   mov  [rbp-8], rax          so does a stack slot
//   call puts                  rax is forgotten, and the slot stays
//   mov  rdi, [rbp-8]          the first argument holds it
//   call cudaMemcpyToSymbol    a write
//
// The device address that cudaGetSymbolAddress gives for it is followed in the same way.
#pragma once

#include <unordered_set>
#include <vector>

#include "tool/host/uses.hpp"
#include "tool/host/x86_64/callees.hpp"
#include "tool/host/x86_64/machine.hpp"
#include "tool/host/x86_64/static_objects.hpp"

namespace cuconst::tool::x86_64 {

enum class handed_back { no, as_result, through_argument };

class address_flow {
 public:
  address_flow(const image& in, const registrations& registered);

  // `state` is the machine just before `mention`, the instruction that yields an address `offset` bytes into
  // a placeholder of `size` bytes.
  std::vector<placeholder_use> follow(machine state, const instruction& mention, std::uint64_t offset = 0,
                                      std::uint64_t size = 0);
  // The same for an instruction that loads a copy's device address, and for a call that gives it.
  std::vector<placeholder_use> follow_device_address(machine state, const instruction& load);
  std::vector<placeholder_use> follow_result(machine state, const instruction& call, handed_back how);
  // For a call that returns the placeholder's own address.
  std::vector<placeholder_use> follow_returned_placeholder(machine state, const instruction& call);
  // And for the function at `start`, which another file calls.
  std::vector<placeholder_use> follow_argument(std::uint64_t start, const hand_over& handed);

  // Of what was followed last: the global variables in which the device address was stored, and how the
  // function gave it to its caller.
  const std::set<std::uint64_t>& parked_at() const { return log_.parked; }
  handed_back result() const { return log_.passed_out ? handed_back::through_argument : result_; }
  bool returns_placeholder() const { return returns_placeholder_; }

 private:
  struct path {
    machine state;
    std::uint64_t at;
  };

  // `source` is the instruction that gave the address.
  std::vector<placeholder_use> follow_from(path start, std::uint64_t source);

  // Each of these gives the states in which the function returns with the address still in sight.
  std::vector<machine> explore(path start, int depth);
  void walk(path& now, std::vector<path>& forks, std::vector<machine>& returns, int depth);
  std::vector<machine> enter(machine& state, const instruction& now, const callee& target, int depth);

  // Whether execution goes on after the call.
  bool call(machine& state, const instruction& now, const callee& target, int depth);
  // Whether the call was understood.
  bool call_runtime(machine& state, const instruction& now, const runtime_function& function);
  bool pass_argument(machine& state, const instruction& now, const runtime_function& function,
                     std::size_t index);
  void note_use_after(const instruction& placing_call);
  void note_hand_over(const machine& state, const callee& target);
  const callee& target_of(machine& state, const instruction& now);
  void note(placeholder_use::form kind, host_route route);

  const image& image_;
  const std::unordered_set<std::uint64_t>& registration_calls_;
  callee_finder callees_;
  static_objects static_objects_{image_, callees_};
  std::uint64_t spare_steps_;

  // About the mention being followed.
  watch_log log_;
  std::vector<placeholder_use> uses_;
  std::uint64_t site_ = 0;  // how far the walk is in the function that has the mention
  std::uint64_t steps_left_ = 0;
  bool in_helper_ =
      false;  // the walk is in one of the program's own functions, which the address was passed to
  std::vector<value> overwritten_;  // slots with the device address that the current call puts a result in
  bool explained_ = false;          // some call took it
  bool looked_up_ = false;          // and that was cudaGetSymbolAddress
  bool slots_may_be_read_ = false;  // by a callee, in a way that the walk does not see
  handed_back result_ = handed_back::no;
  bool returns_placeholder_ = false;
};

}  // namespace cuconst::tool::x86_64
