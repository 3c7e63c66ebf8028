// A processor that knows only some of its values. It runs the instructions that move addresses about and
// forgets whatever any other instruction writes. That is enough to see a call's arguments, and to watch one
// address travel through registers and stack slots. Control flow is left to its users.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <set>

#include "tool/elf/image.hpp"
#include "tool/host/x86_64/instruction.hpp"

namespace cuconst::tool::x86_64 {

struct value {
  enum class form : std::uint8_t {
    unknown,
    number,
    stack,           // an address in the stack, from an arbitrary zero
    maybe_stack,     // was one when last seen, before a jump
    first_argument,  // what the function that is being swept was given
    handle,          // a module's, from __cudaRegisterFatBinary
    placeholder,     // the address of the placeholder being watched
    device,          // that variable's address on the device, from cudaGetSymbolAddress
  };

  form kind = form::unknown;
  std::uint64_t number = 0;  // of a placeholder's address, the least offset from its start
  std::uint64_t origin = 0;  // the instruction that made a number, or that put a watched value in its slot

  bool is(form wanted) const { return kind == wanted; }
  bool watched() const { return is(form::placeholder) || is(form::device); }
};

// What became of the watched value, over all the paths that machines have taken.
struct watch_log {
  std::uint64_t size = 0;    // of the placeholder
  bool lost = false;         // it went where it cannot be followed
  bool touched = false;      // host code used the memory that it points to
  bool just_loaded = false;  // the last instruction did, and that was surely in the placeholder
  bool just_stored = false;
  bool passed_out = false;         // the device address was stored through the function's first argument
  std::set<std::uint64_t> parked;  // the fixed addresses at which the device address was stored
  std::set<std::uint64_t> stores;  // the instructions that put it in a stack slot
  std::set<std::uint64_t> loaded;  // those of them whose slot was read again
};

// An index that is not known counts as this many bytes. So what looks like an indexed use of a scalar, and is
// really one of the array beside it, falls outside.
constexpr std::uint64_t unknown_index = 8;

class machine {
 public:
  // The stack pointer is set, and all else is unknown.
  explicit machine(const image& memory);

  value& operator[](reg name) { return registers_[name]; }
  const value& operator[](reg name) const { return registers_[name]; }
  const std::map<std::uint64_t, value>& stack_slots() const { return stack_; }

  // Runs an instruction other than a call, a jump or a return.
  void step(const instruction& next);

  // Runs the instruction, and watches the address that it forms or loads.
  void start_watching(const instruction& source, watch_log& log, value watched = {value::form::placeholder});
  // Runs a call that returns the address, or that stores it where its first argument points.
  void start_watching_result(watch_log& log, value watched, bool is_stored);
  // Watches what the function that is about to run has in this register.
  void start_watching_argument(watch_log& log, reg name, value watched);
  // Forgets a watched value at this address, which has served its purpose. Returns whether there was one.
  bool consume(const value& address);

  value read(const operand& from, std::uint64_t at);
  value load(const value& address, std::uint64_t at = 0);
  void store(const value& address, value content, std::uint64_t at);
  void push(value content, std::uint64_t at);

  // Starts a called function's frame.
  void enter(std::uint64_t at);

  // Forgets what the instructions so far have left in registers and slots.
  void forget_values();

  // The effect of a call that is not followed.
  void forget_scratch_registers();

  // Takes on the watched values that a called function left behind, given its state at a return.
  void absorb(const machine& callee);

  bool holds_watched() const;
  bool holds_device_address_at(const value& address) const { return holds_at(address, value::form::device); }
  bool holds_placeholder_at(const value& address) const {
    return holds_at(address, value::form::placeholder);
  }
  // Whether this is an address shortly before a watched slot, such as that of a struct that holds it.
  bool points_at_watched(const value& address) const;
  // Whether a callee could find the device address in a local variable without being handed it: through a
  // stored pointer to that variable, as in a launch's list of arguments, or deep inside a struct.
  bool exposes_device_address() const;
  // Whether a number made by this instruction is in a preserved register or in memory.
  bool keeps_number_from(std::uint64_t origin) const;
  // Equal for states that have the watched value in the same places.
  std::uint64_t watch_signature() const;

 private:
  using slot_map = std::map<std::uint64_t, value>;  // by address

  slot_map& slots_at(const value& address) { return address.is(value::form::stack) ? stack_ : globals_; }
  bool holds_at(const value& address, value::form wanted) const;
  value address_of(const operand& memory, std::uint64_t at) const;
  void write(const operand& to, value content, std::uint64_t at);
  void calculate(const instruction& next);
  void run_other(const instruction& next);
  void touch(const value& address, bool stores);
  void lose_if_watched(const value& content);
  void expose(const value& content);

  const image* memory_;
  watch_log* log_ = nullptr;
  std::array<value, no_reg + 1> registers_{};
  slot_map stack_;
  slot_map globals_;                             // memory at fixed addresses
  std::uint64_t frame_end_ = ~std::uint64_t{0};  // the running function's locals lie below
  std::bitset<no_reg + 1> held_stack_;           // the registers that have had a stack address
  std::set<std::uint64_t> exposed_;              // the stack addresses that have been stored
};

}  // namespace cuconst::tool::x86_64
