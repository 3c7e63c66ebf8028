// The rule `refused` of `cuconst run`. CUDA gives only a code, and one code has many causes. What the program
// passed tells which it was.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

using argument = refused_call::argument;

// Values of cudaError_t.
constexpr int invalid_value = 1;
constexpr int invalid_symbol = 13;
constexpr int invalid_direction = 21;
constexpr int invalid_ptx = 218;
constexpr int unsupported_ptx = 222;
constexpr int invalid_handle = 400;

bool is_of_failed_kernel(int status) {
  return status == 700 || status == 702 ||
         (status >= 710 && status <= 719 && status != 711 && status != 712 && status != 713);
}
bool is_of_capture(int status) { return status >= 900 && status <= 908; }

struct explanation {
  std::string cause;
  std::string cure;
};

std::string pass_it_itself(const refused_call& call) {
  return "pass the variable itself, as " +
         (call.variable.empty() ? "its bare name" : own_name(call.variable));
}

// The wrappers take a name or a pointer for the shared variable that it stands for.
std::string or_share_it(const refused_call& call) {
  if (call.subject.size == 0 || call.subject.by_macro.at.line != 0) return "";
  const variable alone{call.variable, {call.subject}};
  if (hindrance_to_sharing(alone, {alone.copies.data()}, {call.caller}) != hindrance::none) return "";
  return "; or leave the call as it is, " + macro_cure(call.variable, {&call.subject});
}

std::optional<explanation> wrong_argument(const refused_call& call) {
  switch (call.passed) {
    case argument::name:
      return {{"the symbol is a name in a string, which CUDA has not accepted since version 5",
               pass_it_itself(call) + " without quotes, in the .cu file whose kernels read it" +
                   or_share_it(call)}};
    case argument::pointer:
      return {{"it got a pointer to the variable, and took the pointer's own address" +
                   std::string(call.seen.target.is_on_stack ? ", a stack address," : "") + " for the symbol",
               pass_it_itself(call) + " with no &, or cast the pointer to const void*" + or_share_it(call)}};
    case argument::part:
      return {{"the symbol is a member or an element, " + counted(call.argument_offset, "byte") +
                   " into the variable",
               pass_it_itself(call) + ", and " + std::to_string(call.argument_offset + call.seen.offset) +
                   " as the offset"}};
    case argument::address_as_symbol:
      return {{"it got the variable's device address, not a symbol",
               pass_it_itself(call) + ", or give the address to cudaMemcpy"}};
    case argument::placeholder:
      return {
          {"it got the variable's placeholder in host memory, not a device address",
           "use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get the address from cudaGetSymbolAddress"}};
    case argument::global:
      return {
          {"it got an ordinary host variable, not a symbol",
           "pass a __constant__ or __device__ variable, in the .cu file whose kernels read it; from other "
           "files, share it with CUCONST_SHARE first"}};
    case argument::other:
      return {
          {call.seen.target.is_on_stack ? "it got a stack address, not a symbol"
                                        : "it got an address that is no symbol",
           "pass a __constant__ or __device__ variable itself, not a local copy of it or a pointer; memory "
           "from cudaMalloc takes cudaMemcpy"}};
    default:
      return std::nullopt;
  }
}

explanation wrong_card(const refused_call& call) {
  const std::string has = call.architectures.empty()
                              ? "its file has no code for this card"
                              : call.subject.source + " has code for " + listed(call.architectures) + " only";
  if (call.cards.empty())
    return {has + (call.architectures.empty() ? "" : ", which this card cannot run"),
            "build for this card, as with -arch=native"};
  return {has + ", on an " + listed(call.cards) + " card",
          "build for this card, as with -arch=" + call.cards[0]};
}

std::optional<explanation> wrong_size(const refused_call& call) {
  const std::uint64_t size = call.subject.size;
  const std::uint64_t offset = call.seen.by_symbol ? call.seen.offset : call.argument_offset;
  if (size == 0 || call.seen.is_look_up || (offset <= size && call.seen.count <= size - offset))
    return std::nullopt;
  const std::string at = offset != 0 ? " at offset " + std::to_string(offset) : "";
  return {{counted(call.seen.count, "byte") + at + (call.seen.is_read ? " out of " : " into ") +
               std::to_string(size),
           "keep the offset and the count, which are both in bytes, within sizeof " +
               own_name(call.variable) + ", or make it larger"}};
}

// CUDA's Async form is no cure by itself: a graph reads its source, or fills its target, at each replay.
std::string cure_in_capture(const refused_call& call) {
  if (call.seen.is_look_up) return "make the call before the capture begins";
  if (call.seen.is_read) return "read it after the capture has ended and the graph has run";
  const std::string name = own_name(call.variable);
  return "pass the value as a kernel parameter; or " +
         once_shared(call.variable, call.subject,
                     "write it with cuconst::set(" + name +
                         ", value, stream), from <cuconst/cuconst.hpp>, on the captured stream, which keeps "
                         "the value with the graph");
}

explanation explain(const refused_call& call) {
  if (call.seen.status == refused_call::no_code_for_card) return wrong_card(call);
  if (call.seen.status == unsupported_ptx || call.seen.status == invalid_ptx) {
    return {"the driver cannot compile the file's PTX, most likely because it is older than the toolkit",
            "build machine code for this card, as with -arch=native, or update the driver"};
  }
  if (is_of_failed_kernel(call.seen.status)) {
    return {"an earlier kernel failed with error " + std::to_string(call.seen.status) +
                ", and every later call fails too",
            "find that kernel's fault, as with compute-sanitizer"};
  }
  if (is_of_capture(call.seen.status)) {
    return {"a stream is being captured into a graph, which this call would break or has found broken",
            cure_in_capture(call)};
  }
  if (const auto found = wrong_argument(call)) return *found;
  if (const auto found = wrong_size(call)) return *found;
  if (call.seen.status == invalid_direction) {
    return {"its direction, the `kind` argument, does not fit the call",
            "pass cudaMemcpyDefault as the direction"};
  }
  if (call.seen.status == invalid_handle)
    return {"its stream is not valid", "pass a stream of this device that has not been destroyed"};
  if (call.seen.status == invalid_value && !call.subject.is_backed()) {
    return {"the device linker left the variable outside its section",
            "link with -Xnvlink --ignore-host-info"};
  }
  if (call.seen.status == invalid_value) {
    return {call.seen.lacks_other_end
                ? "its other pointer is null"
                : "its other pointer is not valid, or is not in the memory that the direction says",
            "pass a valid pointer, with cudaMemcpyDefault as the direction"};
  }
  if (call.seen.status == invalid_symbol && call.caller.binary != call.subject.binary) {
    return {"the variable is in " + std::string(base_name(call.subject.binary)) +
                ", which has a CUDA runtime of its own",
            "make the call from that file; share the variable with CUCONST_SHARE, and link both with "
            "link.flags; or link all with -cudart shared"};
  }
  if (call.seen.status == invalid_symbol) {
    return {"the variable is not registered, as before main under -rdc, or its module could not be loaded",
            "make the call after main has begun, and build for this card"};
  }
  return {"it failed with error " + std::to_string(call.seen.status),
          "check the call's result, and print cudaGetErrorString of it"};
}

std::optional<finding> find_refused_call(const refused_call& call) {
  // A look-up may be a program's way to ask whether something is a symbol.
  finding result =
      finding_about(call.variable, call.subject, call.seen.is_look_up ? severity::warning : severity::error);
  const explanation why = explain(call);
  result.message = "CUDA refused " + call.seen.function +
                   (call.variable.empty() ? "" : " for '" + call.variable + "'") + ": " + why.cause;
  result.fix = why.cure;
  result.fix_cures =
      (call.passed == argument::name || call.passed == argument::pointer) && !or_share_it(call).empty();
  result.location = call.caller.at;
  result.callers = {call.caller};
  if (!call.caller.binary.empty()) result.binary = call.caller.binary;
  return result;
}

}  // namespace

rule refused_rule() {
  rule result{"refused", "CUDA refused to copy to or from a variable, or to look it up."};
  result.judge_call = find_refused_call;
  return result;
}

}  // namespace cuconst::tool
