// The handlers for the runtime's calls about a variable, for when they fail. CUDA's code does not say what
// was wrong, so they note what each pointer points to while it still does.
#include <cuconst/detail/abi.h>

#include <algorithm>
#include <cctype>

#include "tool/observer/api_call.hpp"

namespace cuconst::tool::observer {
namespace {

using address = std::uint64_t;
using std::size_t;

// Empty unless the bytes there are a C++ name and a NUL.
std::string name_at(host_memory& memory, address start) {
  constexpr size_t longest = 200;
  std::string name;
  while (const char* next = memory.read(start + name.size(), 1, host_memory::moment::now)) {
    if (*next == '\0') return name;
    const bool in_name = std::isalnum(static_cast<unsigned char>(*next)) != 0 || *next == '_' || *next == ':';
    if (!in_name || name.size() == longest) break;
    name += *next;
  }
  return {};
}

pointer_target target_of(observed_process& process, address pointer) {
  pointer_target target;
  target.is_null = pointer == 0;
  target.in_file = file_address_of(pointer);
  process.copies.find_copy(pointer, target.copy, target.offset_in_copy);
  return target;
}

observed_call observed(const api_call& call) {
  observed_call what;
  what.function.assign(call.function, std::strcspn(call.function, "_"));
  what.status = call.status;
  return what;
}

void report_symbol(const api_call& call, observed_call what, address symbol) {
  observed_process& process = call.process;
  const call_stack stack = process.new_refused_call(call.status, symbol);
  if (!stack) return;
  what.target = target_of(process, symbol);
  what.target.is_on_stack = is_on_own_stack(symbol, 1);
  what.target.text = name_at(process.memory, symbol);
  if (const char* stored = process.memory.read(symbol, sizeof(address), host_memory::moment::now)) {
    const auto pointer = bytes(stored, sizeof(address)).read<address>(0);
    what.pointee = target_of(process, pointer);
    what.pointee.text = name_at(process.memory, pointer);
  }
  process.report(std::move(what), stack);
}

// The graph functions have `Skipped` arguments of their own before those of the plain ones.
template <bool IsRead, size_t Skipped = 0>
void refuse_copy(const api_call& call) {
  api_call rest = call;
  rest.packed = static_cast<const address*>(call.packed) + Skipped;
  const auto [to, from, count, offset] = rest.arguments<address, address, size_t, size_t>();
  observed_call what = observed(call);
  what.is_read = IsRead;
  what.lacks_other_end = (IsRead ? to : from) == 0;
  what.count = count;
  what.offset = offset;
  report_symbol(call, what, IsRead ? from : to);
}

void refuse_look_up(const api_call& call) {
  const auto [result, symbol] = call.arguments<address, address>();
  // This is how cuconst's wrappers set the last error, after they have said what is wrong.
  if (symbol == CUCONST_NO_SYMBOL) return;
  observed_call what = observed(call);
  what.is_look_up = true;
  what.lacks_other_end = result == 0;
  report_symbol(call, what, symbol);
}

// Most of these calls are about no variable. The tool later tells a placeholder from the other globals.
void report_address(const api_call& call, observed_call what, address pointer) {
  what.by_symbol = false;
  what.target = target_of(call.process, pointer);
  if (what.target.in_file.file.empty() && what.target.copy.device_name.empty()) return;
  if (const call_stack stack = call.process.new_refused_call(call.status, pointer))
    call.process.report(std::move(what), stack);
}

void refuse_plain_copy(const api_call& call) {
  const auto [to, from, count] = call.arguments<address, address, size_t>();
  observed_call what = observed(call);
  what.count = count;
  what.lacks_other_end = to == 0 || from == 0;
  report_address(call, what, to);
  what.is_read = true;
  report_address(call, what, from);
}

void refuse_fill(const api_call& call) {
  const auto [to, value, count] = call.arguments<address, int, size_t>();
  observed_call what = observed(call);
  what.count = count;
  report_address(call, what, to);
}

call_handler when_refused(std::string_view functions, void (*handler)(const api_call&)) {
  call_handler result{functions, nullptr};
  result.on_failure = handler;
  return result;
}

}  // namespace

std::vector<call_handler> handlers_for_refused_calls() {
  return {
      when_refused("cudaMemcpyToSymbol cudaMemcpyToSymbolAsync", refuse_copy<false>),
      when_refused("cudaGraphMemcpyNodeSetParamsToSymbol", refuse_copy<false, 1>),
      when_refused("cudaGraphExecMemcpyNodeSetParamsToSymbol", refuse_copy<false, 2>),
      when_refused("cudaGraphAddMemcpyNodeToSymbol", refuse_copy<false, 4>),
      when_refused("cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync", refuse_copy<true>),
      when_refused("cudaGraphMemcpyNodeSetParamsFromSymbol", refuse_copy<true, 1>),
      when_refused("cudaGraphExecMemcpyNodeSetParamsFromSymbol", refuse_copy<true, 2>),
      when_refused("cudaGraphAddMemcpyNodeFromSymbol", refuse_copy<true, 4>),
      when_refused("cudaGetSymbolAddress cudaGetSymbolSize", refuse_look_up),
      when_refused("cudaMemcpy cudaMemcpyAsync", refuse_plain_copy),
      when_refused("cudaMemset cudaMemsetAsync", refuse_fill),
  };
}

}  // namespace cuconst::tool::observer
