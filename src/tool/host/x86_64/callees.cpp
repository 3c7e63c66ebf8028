// A call to another file goes through a linker stub, which jumps through a slot of the global offset table.
#include "tool/host/x86_64/callees.hpp"

#include <algorithm>
#include <unordered_set>

#include "tool/host/x86_64/instruction.hpp"

namespace cuconst::tool::x86_64 {
namespace {

// An unoptimised function saves each argument in its frame, needed or not. This recognises one that does no
// more than that and return a constant.
bool only_saves_first_argument(const image& in, std::uint64_t start) {
  constexpr int most_instructions = 8;
  bool saves_it = false;
  auto now = decode(in.bytes_at(start), start);
  for (int count = 0; now && count < most_instructions; ++count) {
    if (now->what == operation::return_) return saves_it;
    const bool moves = now->what == operation::move;
    const bool saves = moves && now->writes_memory && now->memory.base == rbp && now->source.base == rdi;
    const bool keeps_frame = now->target.kind == operand::form::general_register && now->target.base == rbp &&
                             (now->what == operation::push || now->what == operation::pop ||
                              (moves && now->memory.kind == operand::form::none && now->source.base == rsp));
    const bool sets_constant = moves && !now->writes_memory && now->source.kind == operand::form::immediate;
    if (!saves && !keeps_frame && !sets_constant && now->what != operation::nothing) return false;
    saves_it |= saves;
    now = decode(in.bytes_at(now->next()), now->next());
  }
  return false;
}

// The function whose address the instruction takes, which is 0 for a weak one that nothing defines.
std::optional<std::uint64_t> function_named_by(const image& in, const instruction& now) {
  if (now.what == operation::call || now.what == operation::jump || now.what == operation::branch)
    return std::nullopt;
  const bool is_fixed = now.memory.kind == operand::form::memory && now.memory.base == no_reg;
  std::uint64_t address = is_fixed && now.what == operation::load_address ? now.memory.number : 0;
  if (now.source.kind == operand::form::immediate && in.absolute_code) address = now.source.number;
  if (is_fixed && in.lies_in(now.memory.number, section_role::offset_table)) {
    address = in.pointer_at(now.memory.number).value_or(0);
    if (in.section_at(address) == nullptr) return address;
  }
  return in.lies_in(address, section_role::code) ? std::optional(address) : std::nullopt;
}

}  // namespace

callee_finder::callee_finder(const image& in, const registrations& registered) : image_(in) {
  for (const registered_module& module : registered.modules) {
    for (const registered_kernel& kernel : module.kernels) stubs_.push_back(kernel.stub);
  }
  std::sort(stubs_.begin(), stubs_.end());
}

std::uint64_t callee_finder::past_stub(std::uint64_t address) const {
  auto first = decode(image_.bytes_at(address), address);
  if (first && first->what == operation::nothing)
    first = decode(image_.bytes_at(first->next()), first->next());
  if (!first || first->what != operation::jump || first->memory.kind != operand::form::memory ||
      first->memory.base != no_reg || first->memory.index != no_reg) {
    return address;
  }
  if (!image_.lies_in(first->memory.number, section_role::offset_table)) return address;
  return image_.pointer_at(first->memory.number).value_or(address);
}

// A user's wrapper can mention the same name, for an error message. Only the runtime's function also fills in
// the size of the record that it hands to the profiler, and calls through a table.
const runtime_function* callee_finder::by_own_name(std::uint64_t start) const {
  constexpr std::uint64_t longest_function = 2048;
  constexpr std::uint64_t profiler_record_size = 0x78;
  const address_range* function = range_holding(image_.functions, start);
  if (function == nullptr || function->start != start || function->size > longest_function) return nullptr;
  const runtime_function* named = nullptr;
  bool fills_record = false;
  bool calls_through_table = false;
  for (std::uint64_t at = start; function->holds(at);) {
    const auto now = decode(image_.bytes_at(at), at);
    if (!now) return nullptr;
    at = now->next();
    if (now->memory.kind != operand::form::memory) continue;
    if (now->memory.base != no_reg) {
      calls_through_table |= now->what == operation::call;
      fills_record |= now->what == operation::move && now->source.kind == operand::form::immediate &&
                      now->source.number == profiler_record_size;
    } else if (named == nullptr) {
      const std::uint64_t address = now->memory.number;
      const bool direct = now->what == operation::load_address;
      const std::string_view text =
          image_.bytes_at(direct ? address : image_.pointer_at(address).value_or(0)).text();
      if (starts_with(text, "cuda")) named = runtime_function_named(bytes(text).string_at(0));
    }
  }
  return fills_record && calls_through_table ? named : nullptr;
}

const runtime_function* callee_finder::by_name(std::uint64_t start) const {
  const std::string_view name = image_.name_at(start);
  return name.empty() ? by_own_name(start) : runtime_function_named(name);
}

const runtime_function* callee_finder::wrapped_by(std::uint64_t start) const {
  constexpr std::uint64_t longest_preamble = 512;
  const address_range* function = range_holding(image_.functions, start);
  if (function == nullptr || function->start != start) return nullptr;
  const address_range preamble{start, std::min(function->size, longest_preamble)};
  for (auto now = decode(image_.bytes_at(start), start); now && preamble.holds(now->address);
       now = decode(image_.bytes_at(now->next()), now->next())) {
    const std::optional<std::uint64_t> taken = function_named_by(image_, *now);
    if (!taken) continue;
    const runtime_function* real = by_name(past_stub(*taken));
    return real != nullptr && has_wrapper(*real) ? real : nullptr;
  }
  return nullptr;
}

const callee& callee_finder::at(std::uint64_t address) {
  const auto [entry, added] = known_.try_emplace(address);
  callee& result = entry->second;
  if (!added) return result;
  address = past_stub(address);
  const std::string_view name = image_.name_at(address);
  result.body = image_.lies_in(address, section_role::code) ? address : 0;
  if (result.body == 0) result.imported_as = name;
  result.returns = !never_returns(name);
  result.harmless = is_harmless(name);
  result.is_cuda_template =
      name.find("20cudaGetSymbolAddressI") <= sizeof "_Z" || name.find("10cudaMallocI") <= sizeof "_Z";
  result.launches =
      std::binary_search(stubs_.begin(), stubs_.end(), address) || name.find("__device_stub__") != name.npos;
  result.keeps_registers = name == "mcount" || name == "__fentry__";
  result.ignores_first_argument = result.body != 0 && only_saves_first_argument(image_, result.body);
  result.runtime = by_name(address);
  if (result.runtime == nullptr && name.empty() && image_.is_wrapped) result.runtime = wrapped_by(address);
  return result;
}

// It only follows branches, and keeps no values.
std::vector<const callee*> next_calls(const image& in, callee_finder& callees, std::uint64_t start) {
  constexpr std::size_t most_instructions = 400;
  std::vector<const callee*> found;
  std::vector<std::uint64_t> pending{start};
  std::unordered_set<std::uint64_t> seen;
  while (!pending.empty() && seen.size() < most_instructions) {
    const std::uint64_t at = pending.back();
    pending.pop_back();
    const auto now = seen.insert(at).second ? decode(in.bytes_at(at), at) : std::nullopt;
    if (!now || now->what == operation::return_ || now->what == operation::stop) continue;
    if (now->what != operation::call && now->what != operation::jump) {
      if (now->what == operation::branch) pending.push_back(now->target.number);
      pending.push_back(now->next());
      continue;
    }
    const bool is_direct = now->target.kind == operand::form::immediate;
    const callee& target =
        callees.at(is_direct ? now->target.number : in.pointer_at(now->memory.number).value_or(0));
    if (now->what == operation::jump && target.runtime == nullptr && target.body != 0) {
      pending.push_back(target.body);
    } else if (!target.harmless && !target.keeps_registers) {
      found.push_back(&target);
    } else if (target.returns) {
      pending.push_back(now->next());
    }
  }
  return found;
}

}  // namespace cuconst::tool::x86_64
