// The functions are known by their shape and their callers, since a stripped file has no names.
#include "tool/host/x86_64/static_objects.hpp"

#include "tool/host/x86_64/scan.hpp"

namespace cuconst::tool::x86_64 {
namespace {

// The callees of a function that only makes calls with fixed arguments, and so uses no result. Otherwise
// none.
std::vector<std::uint64_t> plain_calls_of(const image& in, std::uint64_t function) {
  constexpr unsigned frame_registers = 1 << rsp | 1 << rbp;
  std::vector<std::uint64_t> callees;
  for (auto now = decode(in.bytes_at(function), function); now;
       now = decode(in.bytes_at(now->next()), now->next())) {
    if (now->what == operation::return_) return callees;
    const bool only_prepares = now->target.kind == operand::form::general_register &&
                               now->memory.kind == operand::form::none &&
                               (now->registers_read & ~frame_registers) == 0;
    if (now->what == operation::call && now->target.kind == operand::form::immediate) {
      callees.push_back(now->target.number);
    } else if (now->what != operation::nothing && !only_prepares) {
      break;
    }
  }
  return {};
}

std::set<std::uint64_t> find_static_object_functions(const image& in, callee_finder& callees) {
  std::set<std::uint64_t> found;
  for (const std::uint64_t initialiser : in.initialisers) {
    for (const std::uint64_t callee : plain_calls_of(in, initialiser)) found.insert(callee);
  }
  std::vector<std::uint64_t> possible_calls;
  for (const std::uint64_t start : found) {
    const std::string_view code = in.bytes_at(start).text();
    const address_range* function = range_holding(in.functions, start);
    if (function == nullptr || function->start != start) continue;
    for (std::size_t at = 0; at < code.size() && at < function->size; ++at) {
      if (code[at] == '\xE8') possible_calls.push_back(start + at);
    }
  }
  sweep(in, possible_calls, [&](const machine& state, const instruction& now) {
    if (now.what != operation::call || now.target.kind != operand::form::immediate) return;
    const runtime_function* function = callees.at(now.target.number).runtime;
    if (function != nullptr && function->name == "__cxa_atexit" && state[rdi].is(value::form::number))
      found.insert(state[rdi].number);
  });
  return found;
}

}  // namespace

bool static_objects::are_handled_at(std::uint64_t code) {
  if (!functions_) functions_ = find_static_object_functions(image_, callees_);
  const address_range* function = range_holding(image_.functions, code);
  return function != nullptr && functions_->count(function->start) != 0;
}

}  // namespace cuconst::tool::x86_64
