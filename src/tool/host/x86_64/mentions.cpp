// Steps 1 and 2 of host/uses.hpp: finds the instructions that use a placeholder in place, and
// those that take its address, which it hands to address_flow.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "tool/host/processor.hpp"
#include "tool/host/x86_64/address_flow.hpp"
#include "tool/host/x86_64/scan.hpp"
#include "tool/util/lists.hpp"

namespace cuconst::tool::x86_64 {
namespace {

// A program often looks a variable's device address up once, and keeps it in a global or has a function hand
// it back. That is an escape, and stays one. But where the address is then seen to be copied to, the escape
// is known to be a write, and not just a kernel's way to read a table.
//
// A global or a function counts only if it is seen to serve one variable, since it is not known which of its
// values a later use gets.
class kept_addresses {
 public:
  explicit kept_addresses(const image& in) : image_(in) {}

  // Takes note of where `flow` has just seen the device address go, from the mention at `code`.
  void add(const address_flow& flow, std::uint64_t placeholder, std::uint64_t code);

  // Follows the addresses on from there, and adds the writes that they lead to.
  void find_writes(address_flow& flow, placeholder_uses& into);

 private:
  // A global or a function.
  struct keeper {
    std::set<std::uint64_t> placeholders;  // whose device address it has been seen to hold or to hand back
    handed_back how = handed_back::no;
  };
  using keepers = std::map<std::uint64_t, keeper>;

  void follow_globals(const keepers& globals, address_flow& flow, placeholder_uses& into);
  void follow_results(const keepers& functions, address_flow& flow, placeholder_uses& into);

  const image& image_;
  keepers globals_;
  keepers functions_;
};

// A function of another file may write too.
void append_writes(std::vector<placeholder_use>& to, const std::vector<placeholder_use>& uses) {
  for (const placeholder_use& use : uses) {
    if (use.kind == placeholder_use::form::write || use.is_hand_over()) to.push_back(use);
  }
}

void kept_addresses::add(const address_flow& flow, std::uint64_t placeholder, std::uint64_t code) {
  for (const std::uint64_t global : flow.parked_at()) globals_[global].placeholders.insert(placeholder);
  if (flow.result() == handed_back::no) return;
  if (const address_range* function = range_holding(image_.functions, code)) {
    functions_[function->start].placeholders.insert(placeholder);
    functions_[function->start].how = flow.result();
  }
}

void kept_addresses::find_writes(address_flow& flow, placeholder_uses& into) {
  // A function may hand back what a global keeps, so the globals come first.
  follow_globals(std::exchange(globals_, {}), flow, into);
  follow_results(std::exchange(functions_, {}), flow, into);
}

void kept_addresses::follow_globals(const keepers& globals, address_flow& flow, placeholder_uses& into) {
  struct global_uses {
    int changes = 0;  // stores of anything but null, and takings of its address
    std::vector<placeholder_use> writes;
  };
  std::vector<address_range> slots;
  for (const auto& [global, kept] : globals) {
    if (kept.placeholders.size() == 1) slots.push_back({global, 1});
  }
  const auto placeholder_in = [&](std::uint64_t global) { return *globals.at(global).placeholders.begin(); };
  std::map<std::uint64_t, global_uses> found;
  sweep(image_, possible_references(image_, slots), [&](const machine& state, const instruction& now) {
    const bool in_memory = now.memory.kind == operand::form::memory;
    const std::uint64_t global = in_memory ? now.memory.number : now.source.number;
    if (range_holding(slots, global) == nullptr || now.what == operation::compare) return;
    const bool stores_null =
        now.writes_memory && now.source.kind == operand::form::immediate && now.source.number == 0;
    if (now.what == operation::move && in_memory && !now.writes_memory) {
      append_writes(found[global].writes, flow.follow_device_address(state, now));
      add(flow, placeholder_in(global), now.address);
    } else if (!stores_null) {
      ++found[global].changes;
    }
  });
  for (const auto& [global, uses] : found) {
    if (uses.changes <= 1) append_writes(into[placeholder_in(global)], uses.writes);
  }
}

void kept_addresses::follow_results(const keepers& functions, address_flow& flow, placeholder_uses& into) {
  std::set<std::uint64_t> starts;
  for (const auto& [start, kept] : functions) {
    if (kept.placeholders.size() == 1) starts.insert(start);
  }
  sweep_calls(image_, starts, [&](const machine& state, const instruction& call) {
    const keeper& kept = functions.at(call.target.number);
    append_writes(into[*kept.placeholders.begin()], flow.follow_result(state, call, kept.how));
  });
}

class mention_finder {
 public:
  mention_finder(const image& in, const registrations& registered,
                 const std::vector<address_range>& placeholders, placeholder_uses& into)
      : image_(in),
        registered_(registered),
        placeholders_(placeholders),
        flow_(in, registered),
        kept_(in),
        uses_(into) {}

  void find(kept_address kept) {
    std::vector<std::uint64_t> fields = possible_references(image_, placeholders_);
    const auto only_registers = [&](std::uint64_t field) { return serves_registration(registered_, field); };
    fields.erase(std::remove_if(fields.begin(), fields.end(), only_registers), fields.end());
    const auto visit = [&](const machine& state, const instruction& now) { add_uses(state, now); };
    for (const std::uint64_t field : sweep(image_, fields, visit)) give_up(field);
    follow_getters();
    if (kept == kept_address::is_followed) kept_.find_writes(flow_, uses_);
  }

 private:
  const address_range* placeholder_behind(std::uint64_t slot) const {
    if (!image_.lies_in(slot, section_role::offset_table)) return nullptr;
    return range_holding(placeholders_, image_.pointer_at(slot).value_or(0));
  }

  // To return the address is an escape, and stays one. But a caller may be seen to pass a pointer to it as
  // the symbol. Of a function that can return several, it is not known which one that is.
  void follow_getters() {
    std::set<std::uint64_t> starts;
    for (const auto& [start, placeholders] : getters_) {
      if (placeholders.size() == 1) starts.insert(start);
    }
    sweep_calls(image_, starts, [&](const machine& state, const instruction& call) {
      append_if(
          uses_[*getters_.at(call.target.number).begin()], flow_.follow_returned_placeholder(state, call),
          [](const placeholder_use& use) { return use.kind == placeholder_use::form::pointer_as_symbol; });
    });
  }

  // For a field in code that cannot be decoded.
  void give_up(std::uint64_t field) {
    const auto number = image_.bytes_at(field).read<std::int32_t>(0);
    const address_range* placeholder = range_holding(placeholders_, field + 4 + number);
    if (placeholder == nullptr) placeholder = placeholder_behind(field + 4 + number);
    if (placeholder == nullptr)
      placeholder = range_holding(placeholders_, static_cast<std::uint32_t>(number));
    if (placeholder != nullptr) uses_[placeholder->start].push_back({placeholder_use::form::escape, field});
  }

  // The address that the instruction yields, if it is a fixed one. Otherwise 0.
  std::uint64_t address_formed_by(const instruction& now) const {
    if (now.what == operation::load_address) {
      return now.memory.base == no_reg || image_.absolute_code ? now.memory.number : 0;
    }
    const operand& constant = now.what == operation::push ? now.target : now.source;
    if (constant.kind == operand::form::immediate && image_.absolute_code) return constant.number;
    const bool loads_from_table = now.memory.kind == operand::form::memory && now.memory.base == no_reg &&
                                  image_.lies_in(now.memory.number, section_role::offset_table);
    return loads_from_table ? image_.pointer_at(now.memory.number).value_or(0) : 0;
  }

  // A plain load or store, which never reaches the device.
  void add_use_in_place(const instruction& now) {
    const operand& memory = now.memory;
    const bool is_indexed = memory.base != no_reg || memory.index != no_reg;
    if (memory.kind != operand::form::memory || (is_indexed && !image_.absolute_code)) return;
    const address_range* placeholder = range_holding(placeholders_, memory.number);
    if (placeholder == nullptr || (is_indexed && !placeholder->holds(memory.number + unknown_index))) return;
    const auto kind = now.writes_memory ? placeholder_use::form::store : placeholder_use::form::load;
    uses_[placeholder->start].push_back({kind, now.address});
  }

  void add_uses(const machine& state, const instruction& now) {
    if (now.what == operation::nothing) return;
    if (now.what != operation::load_address) add_use_in_place(now);
    const std::uint64_t address = now.what != operation::compare ? address_formed_by(now) : 0;
    const address_range* placeholder = range_holding(placeholders_, address);
    if (placeholder == nullptr) return;
    for (placeholder_use& use : flow_.follow(state, now, address - placeholder->start, placeholder->size)) {
      use.is_kept = !flow_.parked_at().empty() || flow_.result() != handed_back::no;
      uses_[placeholder->start].push_back(use);
    }
    kept_.add(flow_, placeholder->start, now.address);
    const address_range* function = range_holding(image_.functions, now.address);
    if (flow_.returns_placeholder() && function != nullptr)
      getters_[function->start].insert(placeholder->start);
  }

  const image& image_;
  const registrations& registered_;
  const std::vector<address_range>& placeholders_;
  address_flow flow_;
  kept_addresses kept_;
  std::map<std::uint64_t, std::set<std::uint64_t>> getters_;  // the placeholders that each function returns
  placeholder_uses& uses_;
};

}  // namespace
}  // namespace cuconst::tool::x86_64

void cuconst::tool::processor::find_uses_in_code(const image& in, const registrations& registered,
                                                 const std::vector<address_range>& placeholders,
                                                 kept_address kept, placeholder_uses& into) {
  x86_64::mention_finder(in, registered, placeholders, into).find(kept);
}

std::vector<cuconst::tool::placeholder_use> cuconst::tool::processor::follow_argument(
    const image& in, const registrations& registered, std::uint64_t start, const hand_over& handed) {
  return x86_64::address_flow(in, registered).follow_argument(start, handed);
}
