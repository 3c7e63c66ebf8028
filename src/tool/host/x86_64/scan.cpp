// Sixteen places are tested at once, for the byte before the field and for a top byte that could reach the
// targets.
#include "tool/host/x86_64/scan.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "tool/host/processor.hpp"

namespace cuconst::tool::x86_64 {
namespace {

using byte_vector = std::uint8_t __attribute__((vector_size(16)));

constexpr std::uint8_t addressing_mask = 0xC7;
constexpr std::uint8_t relative_addressing = 0x05;

std::int64_t top_byte(std::uint64_t distance) {
  using limits = std::numeric_limits<std::int32_t>;
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(distance), limits::min(), limits::max()) >> 24;
}

// The last byte of the opcode of a jump or a call, or a ModRM that makes an address relative. Most bytes are
// none.
constexpr std::array<bool, 256> may_precede_field = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = (byte >= 0x70 && byte <= 0x8F) || byte == 0xE8 || byte == 0xE9 || byte == 0xEB ||
                  (byte & addressing_mask) == relative_addressing;
  }
  return table;
}();

constexpr std::size_t longest_immediate = 4;

// The distance counts from the instruction's end, and `x = 5` or `x == 5` has its 5 after the field.
std::size_t immediate_after(bytes code, std::size_t field) {
  constexpr std::uint8_t two_byte_operands = 0x66;
  switch (field >= 2 ? code.read<std::uint8_t>(field - 2) : 0) {
    case 0x80:  // arithmetic and comparisons
    case 0x83:
    case 0x6B:  // multiplication
    case 0xC6:  // a move
    case 0xF6:  // a test
      return 1;
    case 0x81:
    case 0x69:
    case 0xC7:
      return field >= 3 && code.read<std::uint8_t>(field - 3) == two_byte_operands ? 2 : longest_immediate;
    default:
      return 0;
  }
}

// Calls `visit(field)` for the offsets in `code`, which lies at `address`, that could reach `span`.
template <class Visit>
void for_each_displacement(bytes code, std::uint64_t address, address_range span, Visit visit) {
  constexpr std::size_t stretch = 1 << 16;
  constexpr std::size_t window = sizeof(byte_vector) + 4;
  std::size_t at = 0;
  while (code.holds(at, window)) {
    const std::size_t end = std::min(at + stretch, code.size() - window + 1);
    const std::int64_t lowest = top_byte(span.start - (address + end + window));
    const auto first = static_cast<std::uint8_t>(lowest);
    const auto spread = static_cast<std::uint8_t>(top_byte(span.end() - (address + at)) - lowest);
    for (; at < end; at += sizeof(byte_vector)) {
      const bytes here = code.sub(at, window);
      const auto passes = ((here.read<byte_vector>(0) & addressing_mask) == relative_addressing) &
                          (here.read<byte_vector>(4) - first <= spread);
      const auto halves = bytes(&passes, sizeof passes).read<std::array<std::uint64_t, 2>>(0);
      if ((halves[0] | halves[1]) == 0) continue;
      for (std::size_t half = 0; half < 2; ++half) {
        for (std::uint64_t marks = halves[half] & 0x0101'0101'0101'0101; marks != 0; marks &= marks - 1) {
          visit(at + 8 * half + __builtin_ctzll(marks) / 8 + 1);
        }
      }
    }
  }
  for (; code.holds(at, 5); ++at) {
    if ((code.read<std::uint8_t>(at) & addressing_mask) == relative_addressing) visit(at + 1);
  }
}

}  // namespace

std::vector<std::uint64_t> possible_references(const image& in, const std::vector<address_range>& targets) {
  std::vector<std::uint64_t> hits;
  if (targets.empty()) return hits;
  std::vector<address_range> wanted = targets;
  for (const stored_pointer& pointer : in.pointers_into(span_of(targets))) {
    if (in.lies_in(pointer.at, section_role::offset_table) &&
        range_holding(targets, pointer.value) != nullptr) {
      wanted.push_back({pointer.at, 1});
    }
  }
  std::sort(wanted.begin(), wanted.end(), starts_before);
  address_range span = span_of(wanted);
  span = {span.start - longest_immediate, span.size + longest_immediate};
  for (const image_section& section : in.sections) {
    if (section.role != section_role::code) continue;
    const auto is_wanted = [&](std::uint64_t target) {
      return span.holds(target) && range_holding(wanted, target) != nullptr;
    };
    const bytes code = section.content;
    for_each_displacement(code, section.start, span, [&](std::size_t field) {
      const std::uint64_t target = section.start + field + 4 + code.read<std::int32_t>(field);
      if (span.holds(target) && is_wanted(target + immediate_after(code, field))) {
        hits.push_back(section.start + field);
      }
    });
    for (std::size_t field = 0; in.absolute_code && code.holds(field, 4); ++field) {
      if (is_wanted(code.read<std::uint32_t>(field))) hits.push_back(section.start + field);
    }
  }
  if (in.absolute_code) std::sort(hits.begin(), hits.end());
  return hits;
}

bool serves_registration(const registrations& registered, std::uint64_t field) {
  // An instruction that forms an address has up to three bytes before its field.
  const auto found = std::lower_bound(registered.operands.begin(), registered.operands.end(), field - 3);
  return found != registered.operands.end() && *found < field;
}

// The sweep goes straight through a function, and takes no branch.
namespace {

// Optimised code keeps the addresses of locals and of functions in preserved registers. The sweep forgets
// those at a jump, and gets them back where an earlier branch lands.
class branches_ahead {
 public:
  void keep(const image& in, const instruction& branch, const machine& state) {
    if (branch.target.kind != operand::form::immediate || branch.target.number <= branch.address) return;
    for (const reg name : preserved_registers) {
      const value& held = state[name];
      if (held.is(value::form::stack) ||
          (held.is(value::form::number) && in.lies_in(held.number, section_role::code))) {
        kept_.emplace(branch.target.number, std::pair(name, held));
      }
    }
  }

  void restore(std::uint64_t at, machine& state) {
    for (; !kept_.empty() && kept_.begin()->first <= at; kept_.erase(kept_.begin())) {
      const auto& [name, address] = kept_.begin()->second;
      const bool is_forgotten = (forgotten_ >> name & 1) != 0;
      if (kept_.begin()->first == at && is_forgotten) state[name] = address;
    }
  }

  void note(const instruction& done) {
    const bool goes_elsewhere = done.what == operation::jump || done.what == operation::return_;
    forgotten_ = goes_elsewhere ? ~0U : forgotten_ & ~done.registers_written;
  }

 private:
  std::multimap<std::uint64_t, std::pair<reg, value>> kept_;  // by where the branch lands
  unsigned forgotten_ = 0;  // a bit for each register that has not been written since the last jump
};

// Decodes up to the function's last place, and advances `next`.
void sweep_function(const image& in, const address_range& function, const std::vector<std::uint64_t>& places,
                    std::size_t& next, const std::function<void(const machine&, const instruction&)>& visit) {
  machine state(in);
  state[rdi] = {value::form::first_argument};
  branches_ahead ahead;
  value frame;
  value stack = state[rsp];
  for (std::uint64_t at = function.start; next < places.size() && function.holds(places[next]);) {
    const auto now = decode(in.bytes_at(at), at);
    if (!now) return;
    at = now->next();
    ahead.restore(now->address, state);
    if (places[next] < at) visit(state, *now);
    while (next < places.size() && places[next] < at) ++next;
    state.step(*now);
    const bool sets_frame = now->what == operation::move && now->target.base == rbp &&
                            now->source.base == rsp && now->memory.kind == operand::form::none;
    if (sets_frame && frame.is(value::form::unknown)) frame = state[rbp];
    if (state[rsp].number < stack.number) stack = state[rsp];
    if (now->what == operation::jump || now->what == operation::branch) ahead.keep(in, *now, state);
    ahead.note(*now);
    if (now->what == operation::call) state.forget_scratch_registers();
    if (now->what == operation::jump || now->what == operation::return_) {
      // The next instruction is reached from elsewhere, and only the stack frame is sure to be the same.
      state.forget_values();
      if (frame.is(value::form::stack)) state[rbp] = frame;
      state[rsp] = stack;
    }
  }
}

}  // namespace

std::vector<std::uint64_t> sweep(const image& in, const std::vector<std::uint64_t>& places,
                                 const std::function<void(const machine&, const instruction&)>& visit) {
  std::vector<std::uint64_t> undecoded;
  for (std::size_t next = 0; next < places.size();) {
    const address_range* function = range_holding(in.functions, places[next]);
    if (function != nullptr) sweep_function(in, *function, places, next, visit);
    if (function == nullptr || (next < places.size() && function->holds(places[next]))) {
      undecoded.push_back(places[next++]);
    }
  }
  return undecoded;
}

void sweep_calls(const image& in, const std::set<std::uint64_t>& functions,
                 const std::function<void(const machine&, const instruction&)>& visit) {
  sweep(in, processor::possible_calls(in, {functions.begin(), functions.end()}),
        [&](const machine& state, const instruction& now) {
          const bool is_direct_call =
              now.what == operation::call && now.target.kind == operand::form::immediate;
          if (is_direct_call && functions.count(now.target.number) != 0) visit(state, now);
        });
}

// Whether decoding from the start of `code` shows that the byte is no opcode. Long code is not worth the
// time.
static bool lies_inside_instruction(bytes code, std::size_t offset) {
  constexpr std::size_t most_decoded = 512;
  constexpr std::size_t jump_length = 2;
  for (std::size_t at = 0; offset < most_decoded;) {
    const std::optional<instruction> next = decode(code.sub(at, code.size() - at), at);
    if (!next) break;
    at += next->length;
    const bool is_jump = next->what == operation::jump || next->what == operation::branch;
    if (at > offset) return !is_jump || at != offset + jump_length;
  }
  return false;
}

}  // namespace cuconst::tool::x86_64

namespace cuconst::tool::processor {

std::vector<code_reference> code_references(const image& in, const registrations& registered,
                                            address_range code) {
  const address_range all_code = span_of(in.functions);
  std::vector<code_reference> found;
  using form = code_reference::form;
  const auto add = [&](std::size_t field, std::uint64_t target, form kind) {
    if (!all_code.holds(target) || code.holds(target)) return;
    if (!x86_64::serves_registration(registered, code.start + field)) found.push_back({target, kind});
  };
  const bytes rest = in.bytes_at(code.start);
  const bytes content = rest.sub(0, std::min<std::uint64_t>(code.size, rest.size()));
  for (std::size_t field = 1; field < content.size(); ++field) {
    const auto opcode = static_cast<std::uint8_t>(content.text()[field - 1]);
    if (!x86_64::may_precede_field[opcode] && !in.absolute_code) continue;
    const std::uint8_t before = field >= 2 ? content.read<std::uint8_t>(field - 2) : 0;
    const bool is_short_jump = opcode == 0xEB || (opcode & 0xF0) == 0x70;
    const bool is_long_jump = opcode == 0xE9 || (before == 0x0F && (opcode & 0xF0) == 0x80);
    const bool is_call = opcode == 0xE8;
    const bool takes_address = (opcode & x86_64::addressing_mask) == x86_64::relative_addressing;
    if (is_short_jump) {
      // Many bytes look like one, and one that hits the next function would make an uncalled setter look
      // called.
      const std::uint64_t target = code.start + field + 1 + content.read<std::int8_t>(field);
      const address_range* neighbour = code.holds(target) ? nullptr : range_holding(in.functions, target);
      const bool is_chance = neighbour != nullptr && neighbour->start == target &&
                             x86_64::lies_inside_instruction(content, field - 1);
      if (!is_chance) add(field, target, form::call);
    }
    if (!content.holds(field, 4)) continue;
    if (is_long_jump || is_call || takes_address) {
      const form kind = is_long_jump ? form::long_jump : is_call ? form::call : form::address;
      add(field, code.start + field + 4 + content.read<std::int32_t>(field), kind);
    }
    if (in.absolute_code) add(field, content.read<std::uint32_t>(field), form::address);
  }
  return found;
}

std::vector<std::uint64_t> possible_calls(const image& in, const std::vector<std::uint64_t>& functions) {
  constexpr char call = '\xE8';
  std::vector<std::uint64_t> found;
  for (const image_section& section : in.sections) {
    if (section.role != section_role::code || functions.empty()) continue;
    const bytes code = section.content;
    for (std::size_t at = code.text().find(call); code.holds(at, 5); at = code.text().find(call, at + 1)) {
      const std::uint64_t target = section.start + at + 5 + code.read<std::int32_t>(at + 1);
      if (std::binary_search(functions.begin(), functions.end(), target)) found.push_back(section.start + at);
    }
  }
  return found;
}

}  // namespace cuconst::tool::processor
