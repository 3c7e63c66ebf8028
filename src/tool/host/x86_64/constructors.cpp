// Runs each function that mentions a fat binary's wrapper on a `machine`. The runtime's functions may have no
// names, or be wrapped by the linker, so a call is recognised by its arguments alone:
//
//   rdi        rsi          rdx, rcx      r8       r9     stack
//   wrapper                                                           __cudaRegisterFatBinary; gives a handle
//   callback   wrapper      module id                                 __cudaRegisterLinkedBinary, under -rdc
//   handle     placeholder  name, twice   extern   size   constant    __cudaRegisterVar
//   handle     stub         name, twice   -1                          __cudaRegisterFunction
//
// Any other call that gets the handle is followed, because unoptimised code registers from a callback.
#include <algorithm>
#include <utility>

#include "tool/host/processor.hpp"
#include "tool/host/x86_64/machine.hpp"
#include "tool/host/x86_64/scan.hpp"

namespace cuconst::tool::x86_64 {
namespace {

using form = value::form;

constexpr int deepest_callback = 3;
constexpr int most_idle_steps = 300;
constexpr std::uint64_t longest_check = 24;

class constructor_reader {
 public:
  constructor_reader(const image& in, std::map<std::uint64_t, registered_module>& unregistered,
                     registrations& into)
      : image_(in), state_(in), unregistered_(unregistered), result_(into) {}

  void read() {
    // An honest program runs each instruction of its registration once.
    for (const image_section& section : image_.sections) {
      if (section.role == section_role::code) steps_left_ += section.content.size();
    }
    std::vector<address_range> wrappers;
    wrappers.reserve(unregistered_.size());
    for (const auto& [wrapper, module] : unregistered_) wrappers.push_back({wrapper, 1});
    const address_range* previous = nullptr;
    for (const std::uint64_t field : possible_references(image_, wrappers)) {
      const address_range* function = range_holding(image_.functions, field);
      if (function != nullptr && function != previous) run_constructor(*function);
      previous = function;
    }
    std::sort(result_.operands.begin(), result_.operands.end());
  }

 private:
  std::optional<instruction> fetch(std::uint64_t address) {
    if (steps_left_ == 0) return std::nullopt;
    --steps_left_;
    return decode(image_.bytes_at(address), address);
  }

  // A short forward branch skips a sanitizer's or a stack protector's call to report a failure.
  static std::uint64_t successor(const instruction& now) {
    const bool skips_check = now.what == operation::branch && now.target.number - now.next() <= longest_check;
    return skips_check ? now.target.number : now.next();
  }

  // Goes straight through the whole function, since link-time optimisation can merge many constructors.
  void run_constructor(const address_range& function) {
    state_ = machine(image_);
    module_open_ = awaits_handle_ = false;
    constructor_ = function.start;
    for (std::uint64_t at = function.start; function.holds(at);) {
      const auto now = fetch(at);
      if (!now) return;
      if (now->what == operation::call || now->what == operation::jump) {
        call(*now, 0);
      } else {
        state_.step(*now);
      }
      at = successor(*now);
    }
  }

  void run_callee(std::uint64_t start, int depth) {
    if (depth > deepest_callback || registers_nothing_.count(start) != 0)
      return state_.forget_scratch_registers();
    std::array<value, preserved_registers.size()> saved;
    for (std::size_t at = 0; at < saved.size(); ++at) saved[at] = state_[preserved_registers[at]];
    const value stack = state_[rsp];
    state_.push({}, start);
    const std::size_t calls_before = result_.calls.size();
    if (!run_to_return(start, depth)) {
      state_.forget_scratch_registers();
      if (result_.calls.size() == calls_before) registers_nothing_.insert(start);
    }
    for (std::size_t at = 0; at < saved.size(); ++at) state_[preserved_registers[at]] = saved[at];
    state_[rsp] = stack;
  }

  bool run_to_return(std::uint64_t at, int depth) {
    for (int idle = 0; idle < most_idle_steps; ++idle) {
      const auto now = fetch(at);
      if (!now || now->what == operation::stop) return false;
      if (now->what == operation::return_) return true;
      at = successor(*now);
      if (now->what == operation::call) {
        if (call(*now, depth)) idle = 0;
      } else if (now->what != operation::jump) {
        state_.step(*now);
      } else if (register_variable_or_kernel(*now) || now->target.kind != operand::form::immediate) {
        return false;
      } else {
        at = now->target.number;
      }
    }
    return false;
  }

  // Whether the call was a registration.
  bool call(const instruction& now, int depth) {
    const value target = state_.read(now.target, now.address);
    const bool registered = register_variable_or_kernel(now);
    // A module counts as unexplained until a call gets its handle, which shows that the trail was not lost.
    if (state_[rdi].is(form::handle) && std::exchange(awaits_handle_, false)) --result_.unexplained;
    if (open_module(state_[rdi], false)) {
      state_.forget_scratch_registers();
      state_[rax] = {form::handle};
      awaits_handle_ = true;
      ++result_.unexplained;
    } else if (state_[rdi].is(form::number) && open_module(state_[rsi], true)) {
      result_.modules.back().id = string_at(state_[rdx]);
      run_callee(std::exchange(state_[rdi], {form::handle}).number, depth + 1);
      state_.forget_scratch_registers();
    } else if (!registered && state_[rdi].is(form::handle) && target.is(form::number)) {
      if (module_open_ && now.target.kind == operand::form::general_register) {
        result_.modules.back().unoptimised = true;
      }
      run_callee(target.number, depth + 1);
    } else {
      state_.forget_scratch_registers();
    }
    last_call_ = now.address;
    return registered;
  }

  bool open_module(const value& wrapper, bool relocatable) {
    const auto found = wrapper.is(form::number) ? unregistered_.find(wrapper.number) : unregistered_.end();
    // The device link's own code also passes an -rdc module's wrapper as a first argument.
    if (found == unregistered_.end() || found->second.relocatable != relocatable) return false;
    result_.modules.push_back(found->second);
    result_.modules.back().constructor = constructor_;
    unregistered_.erase(found);
    return module_open_ = true;
  }

  std::string_view string_at(const value& address) const {
    return address.is(form::number) ? image_.bytes_at(address.number).string_at(0) : "";
  }

  // Whether the call is one of those two.
  bool register_variable_or_kernel(const instruction& now) {
    const auto is_number = [&](reg name) { return state_[name].is(form::number); };
    if (!module_open_ || !is_number(rsi) || !is_number(rcx) || !is_number(r8) || !is_number(r9)) return false;
    const std::string_view name = string_at(state_[rdx]);
    if (name.empty() || name != string_at(state_[rcx])) return false;
    const value host = state_[rsi];
    const auto fifth = static_cast<std::int32_t>(state_[r8].number);
    const bool is_kernel = fifth == -1;
    if (is_kernel) {
      result_.modules.back().kernels.push_back({name, host.number});
    } else if (fifth == 0 || fifth == 1) {
      add_variable(name, now);
    } else {
      return false;
    }
    result_.calls.insert(now.address);
    // Optimised code can form a placeholder's address once, both to register it and to write it.
    const bool formed_for_this_call =
        host.origin < now.address && (host.origin > last_call_ || last_call_ > now.address);
    if (is_kernel || (formed_for_this_call && !state_.keeps_number_from(host.origin))) {
      result_.operands.push_back(host.origin);
    }
    return true;
  }

  void add_variable(std::string_view name, const instruction& now) {
    const value placeholder = state_[rsi];
    const image_section* section = image_.section_at(placeholder.number);
    if (section == nullptr) return;
    if (section->role == section_role::managed_variables)
      return result_.modules.back().managed.push_back({name, placeholder.number, state_[r9].number});
    // After a tail call, the caller's return address lies before the arguments.
    value seventh = state_[rsp];
    seventh.number += now.what == operation::jump ? 8 : 0;
    const auto origin = decode(image_.bytes_at(placeholder.origin), placeholder.origin);

    registered_variable& variable = result_.modules.back().variables.emplace_back();
    variable.name = name;
    variable.placeholder = placeholder.number;
    variable.size = std::min(state_[r9].number, section->end() - placeholder.number);
    variable.constant = (state_.load(seventh).number & 1) != 0;
    variable.was_extern = (state_[r8].number & 1) != 0;
    variable.read_only = !section->writable;
    variable.far = !origin || !names_directly(*origin, placeholder.number);
  }

  bool names_directly(const instruction& source, std::uint64_t address) const {
    if (source.wide_immediate) return false;
    return source.source.number == address || source.target.number == address ||
           image_.pointer_at(source.memory.number) == address;
  }

  const image& image_;
  machine state_;
  std::map<std::uint64_t, registered_module>& unregistered_;
  registrations& result_;
  std::unordered_set<std::uint64_t> registers_nothing_;  // functions that were run in vain
  std::uint64_t steps_left_ = 0;
  std::uint64_t constructor_ = 0;
  std::uint64_t last_call_ = 0;
  bool module_open_ = false;
  bool awaits_handle_ = false;
};

}  // namespace
}  // namespace cuconst::tool::x86_64

void cuconst::tool::processor::read_constructors(const image& in,
                                                 std::map<std::uint64_t, registered_module>& unregistered,
                                                 registrations& into) {
  x86_64::constructor_reader(in, unregistered, into).read();
}
