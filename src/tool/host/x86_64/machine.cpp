// Stack addresses start in the middle of the range, so that they compare in the natural order. A store is
// remembered as one value for a whole slot; a watched value is remembered only on the stack, because any
// other memory can be read by code that is not being followed.
#include "tool/host/x86_64/machine.hpp"

#include <algorithm>

namespace cuconst::tool::x86_64 {
namespace {

using form = value::form;

constexpr std::uint64_t first_stack_address = std::uint64_t{1} << 62;
constexpr std::uint64_t unknown_frame_size = std::uint64_t{1} << 32;
constexpr std::uint64_t largest_watched_struct = 128;
constexpr std::size_t most_slots = 256;
// A loop can store the watched value without end, and every branch copies the slots.
constexpr std::ptrdiff_t most_watched_slots = 32;

bool is_address(const value& each) { return each.is(form::stack) || each.is(form::number); }

value offset_by(value base, std::uint64_t offset) {
  if (is_address(base) || base.watched()) base.number += offset;
  return base.is(form::handle) || (base.is(form::first_argument) && offset != 0) ? value{} : base;
}

}  // namespace

machine::machine(const image& memory) : memory_(&memory) {
  registers_[rsp] = {form::stack, first_stack_address};
}

value machine::address_of(const operand& memory, std::uint64_t at) const {
  if (memory.thread_local_memory) return {};
  const value base = memory.base == no_reg ? value{form::number, 0, at} : registers_[memory.base];
  if (memory.index == no_reg) return offset_by(base, memory.number);
  const value& pointer = base.watched() ? base : registers_[memory.index];
  return pointer.watched() ? offset_by(pointer, memory.number + unknown_index) : value{};
}

void machine::touch(const value& address, bool stores) {
  if (!address.watched()) return;
  log_->touched = true;
  if (address.is(form::placeholder) && address.number < log_->size) {
    (stores ? log_->just_stored : log_->just_loaded) = true;
  }
}

value machine::load(const value& address, std::uint64_t at) {
  touch(address, false);
  if (!is_address(address)) return {};
  const auto& slots = slots_at(address);
  if (const auto slot = slots.find(address.number); slot != slots.end()) {
    if (slot->second.watched()) log_->loaded.insert(slot->second.origin);
    return slot->second;
  }
  if (!address.is(form::number) || !memory_->lies_in(address.number, section_role::offset_table)) return {};
  const auto pointer = memory_->pointer_at(address.number);
  return pointer ? value{form::number, *pointer, at} : value{};
}

void machine::store(const value& address, value content, std::uint64_t at) {
  touch(address, true);
  if (address.is(form::number) && content.is(form::device)) log_->parked.insert(address.number);
  if (address.is(form::first_argument) && content.is(form::device)) log_->passed_out = true;
  if (!address.is(form::stack) && (content.watched() || points_at_watched(content))) log_->lost = true;
  expose(content);
  if (!is_address(address)) return;
  auto& slots = slots_at(address);
  if (content.watched() && address.is(form::stack)) {
    const auto is_watched = [](const auto& slot) { return slot.second.watched(); };
    if (std::count_if(slots.begin(), slots.end(), is_watched) >= most_watched_slots) {
      log_->lost = true;
      return;
    }
    content.origin = at;
    log_->stores.insert(at);
  } else if (content.is(form::unknown) || content.watched()) {
    slots.erase(address.number);
    return;
  }
  if (slots.size() >= most_slots) {
    for (auto slot = slots.begin(); slot != slots.end();)
      slot = slot->second.watched() ? ++slot : slots.erase(slot);
  }
  slots[address.number] = content;
}

value machine::read(const operand& from, std::uint64_t at) {
  switch (from.kind) {
    case operand::form::general_register:
      return registers_[from.base];
    case operand::form::immediate:
      return {form::number, from.number, at};
    case operand::form::memory:
      return load(address_of(from, at), at);
    default:
      return {};
  }
}

void machine::write(const operand& to, value content, std::uint64_t at) {
  if (to.size == 4 && content.is(form::number)) content.number &= 0xFFFF'FFFF;
  if (to.size == 4 && content.is(form::stack)) content = {};
  if (to.kind == operand::form::memory) {
    store(address_of(to, at), content, at);
  } else if (to.kind != operand::form::general_register) {
    lose_if_watched(content);
  } else if (to.base != rsp || content.is(form::stack)) {
    registers_[to.base] = content;
    if (content.is(form::stack)) held_stack_.set(to.base);
  } else {
    registers_[rsp].number -= unknown_frame_size;
  }
}

void machine::push(value content, std::uint64_t at) {
  registers_[rsp].number -= 8;
  store(registers_[rsp], content, at);
}

void machine::lose_if_watched(const value& content) {
  if (content.watched()) log_->lost = true;
}

void machine::expose(const value& content) {
  if (content.is(form::stack) && exposed_.size() < most_slots) exposed_.insert(content.number);
}

void machine::calculate(const instruction& next) {
  const value left = read(next.target, next.address);
  const value right = read(next.source, next.address);
  value result;
  if (next.what == operation::mask) {
    lose_if_watched(left);
    lose_if_watched(right);
    if (left.is(form::stack) && right.is(form::number)) result = {form::stack, left.number & right.number};
  } else if (right.is(form::number)) {
    result = offset_by(left, next.what == operation::add ? right.number : 0 - right.number);
  } else if (left.watched() || right.watched()) {
    result = offset_by(left.watched() ? left : right, unknown_index);
  }
  write(next.target, result, next.address);
}

void machine::run_other(const instruction& next) {
  // That replaces what a slot held. Any other write may only adjust it.
  const bool stores_vector =
      next.writes_memory && next.source.kind == operand::form::none && next.source.size >= 16;
  if (next.memory.kind == operand::form::memory) {
    const value address = address_of(next.memory, next.address);
    touch(address, next.writes_memory);
    if (is_address(address)) {
      auto& slots = slots_at(address);
      for (auto slot = slots.lower_bound(address.number);
           slot != slots.end() && slot->first - address.number < next.memory.size;) {
        if (!next.writes_memory) lose_if_watched(slot->second);
        const bool is_gone = stores_vector || (next.writes_memory && !slot->second.watched());
        slot = is_gone ? slots.erase(slot) : ++slot;
      }
    }
  }
  for (std::size_t name = 0; name < no_reg; ++name) {
    if ((next.registers_read >> name & 1) != 0) {
      lose_if_watched(registers_[name]);
      // Two pointers are often stored together, by way of a vector register.
      if (next.memory.kind == operand::form::none) expose(registers_[name]);
    }
    if ((next.registers_written >> name & 1) != 0 && name != rsp) registers_[name] = {};
  }
}

void machine::step(const instruction& next) {
  const std::uint64_t at = next.address;
  switch (next.what) {
    case operation::move:
      return write(next.target, read(next.source, at), at);
    case operation::move_if: {
      const value source = read(next.source, at);
      if (!registers_[next.target.base].watched())
        write(next.target, source.watched() ? source : value{}, at);
      return;
    }
    case operation::load_address:
      return write(next.target, address_of(next.source, at), at);
    case operation::add:
    case operation::subtract:
    case operation::mask:
      return calculate(next);
    case operation::clear:
      return write(next.target, {form::number, 0, at}, at);
    case operation::push:
      return push(read(next.target, at), at);
    case operation::leave:
      write({operand::form::general_register, rsp}, registers_[rbp], at);
      [[fallthrough]];
    case operation::pop: {
      const value top = load(registers_[rsp]);
      stack_.erase(registers_[rsp].number);
      registers_[rsp].number += 8;
      const operand frame_pointer{operand::form::general_register, rbp};
      return write(next.what == operation::pop ? next.target : frame_pointer, top, at);
    }
    case operation::compare:
      if (next.memory.kind == operand::form::memory) touch(address_of(next.memory, at), false);
      return;
    case operation::other:
      return run_other(next);
    default:
      return;
  }
}

void machine::start_watching_result(watch_log& log, value watched, bool is_stored) {
  log_ = &log;
  const value room = registers_[rdi];
  forget_scratch_registers();
  if (!is_stored) registers_[rax] = watched;
  if (is_stored && room.is(form::stack)) store(room, watched, 0);
}

void machine::start_watching_argument(watch_log& log, reg name, value watched) {
  log_ = &log;
  registers_[name] = watched;
}

bool machine::consume(const value& address) {
  const auto slot = address.is(form::stack) ? stack_.find(address.number) : stack_.end();
  if (slot == stack_.end() || !slot->second.watched()) return false;
  log_->loaded.insert(slot->second.origin);
  stack_.erase(slot);
  return true;
}

void machine::start_watching(const instruction& source, watch_log& log, value watched) {
  log_ = &log;
  globals_.clear();
  if (source.what == operation::push) {
    push(watched, source.address);
  } else if (source.what == operation::move || source.what == operation::move_if ||
             source.what == operation::load_address || source.what == operation::add) {
    write(source.target, watched, source.address);
  } else {
    log.lost = true;
  }
}

void machine::enter(std::uint64_t at) {
  for (const reg name : preserved_registers) registers_[name] = {};
  frame_end_ = registers_[rsp].number;
  exposed_.clear();
  push({}, at);
}

void machine::forget_values() {
  registers_ = {};
  stack_.clear();
  globals_.clear();
  for (const reg name : preserved_registers) {
    if (held_stack_.test(name)) registers_[name] = {form::maybe_stack};
  }
}

void machine::forget_scratch_registers() {
  for (const reg name : scratch_registers) registers_[name] = {};
}

void machine::absorb(const machine& callee) {
  // Besides a result, these can be values that the compiler knew the callee would leave alone.
  for (const reg name : scratch_registers) {
    if (callee[name].watched()) registers_[name] = callee[name];
  }
  for (auto slot = callee.stack_.lower_bound(registers_[rsp].number); slot != callee.stack_.end(); ++slot) {
    if (slot->second.watched()) stack_[slot->first] = slot->second;
  }
}

bool machine::holds_watched() const {
  return std::any_of(registers_.begin(), registers_.end(),
                     [](const value& each) { return each.watched(); }) ||
         std::any_of(stack_.begin(), stack_.end(), [](const auto& slot) { return slot.second.watched(); });
}

bool machine::holds_at(const value& address, form wanted) const {
  const auto slot = address.is(form::stack) ? stack_.find(address.number) : stack_.end();
  return slot != stack_.end() && slot->second.is(wanted);
}

bool machine::points_at_watched(const value& address) const {
  if (!address.is(form::stack) || log_ == nullptr) return false;
  for (auto slot = stack_.lower_bound(address.number);
       slot != stack_.end() && slot->first - address.number < largest_watched_struct; ++slot) {
    if (slot->second.watched()) return true;
  }
  return false;
}

bool machine::exposes_device_address() const {
  for (const auto& [address, content] : stack_) {
    if (!content.is(form::device) || address >= frame_end_) continue;
    if (exposed_.size() == most_slots || exposed_.count(address) != 0) return true;
    for (const reg name : argument_registers) {
      const value& argument = registers_[name];
      if (argument.is(form::maybe_stack)) return true;
      if (argument.is(form::stack) && argument.number + largest_watched_struct <= address) return true;
    }
  }
  return false;
}

bool machine::keeps_number_from(std::uint64_t origin) const {
  const auto is_it = [&](const value& each) { return each.is(form::number) && each.origin == origin; };
  const auto in_slot = [&](const auto& slot) { return is_it(slot.second); };
  return std::any_of(preserved_registers.begin(), preserved_registers.end(),
                     [&](reg name) { return is_it(registers_[name]); }) ||
         std::any_of(stack_.begin(), stack_.end(), in_slot) ||
         std::any_of(globals_.begin(), globals_.end(), in_slot);
}

std::uint64_t machine::watch_signature() const {
  std::uint64_t signature = 0;
  const auto mix = [&](std::uint64_t place, const value& each) {
    if (each.watched())
      signature = (signature + place * 2 + (each.is(form::device) ? 2 : 1)) * 0x9E37'79B9'7F4A'7C15;
  };
  for (std::size_t name = 0; name < no_reg; ++name) mix(name, registers_[name]);
  for (const auto& [address, content] : stack_) mix(address, content);
  return signature;
}

}  // namespace cuconst::tool::x86_64
