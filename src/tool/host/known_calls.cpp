// To teach the checker another runtime function, add a row to the table.
#include "tool/host/known_calls.hpp"

#include <algorithm>

#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace runtime_table {

constexpr auto other = argument_role::other;
constexpr auto written_symbol = argument_role::written_symbol;
constexpr auto read_symbol = argument_role::read_symbol;
constexpr auto destination = argument_role::destination;
constexpr auto source = argument_role::source;
constexpr auto result = argument_role::result;
constexpr auto untouched = argument_role::untouched;
constexpr auto library = host_route::library;
constexpr bool in_part = false;
constexpr bool returns_destination = true;

constexpr runtime_function functions[] = {
    {"cudaMemcpyToSymbol", {written_symbol, source}},
    {"cudaMemcpyToSymbolAsync", {written_symbol, source}},
    {"cudaGraphAddMemcpyNodeToSymbol", {other, other, other, other, written_symbol, source}},
    {"cudaGraphMemcpyNodeSetParamsToSymbol", {other, written_symbol, source}},
    {"cudaGraphExecMemcpyNodeSetParamsToSymbol", {other, other, written_symbol, source}},
    {"cudaMemcpyFromSymbol", {destination, read_symbol}},
    {"cudaMemcpyFromSymbolAsync", {destination, read_symbol}},
    {"cudaGraphAddMemcpyNodeFromSymbol", {other, other, other, other, destination, read_symbol}},
    {"cudaGraphMemcpyNodeSetParamsFromSymbol", {other, destination, read_symbol}},
    {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", {other, other, destination, read_symbol}},
    {"cudaGetSymbolAddress", {result, argument_role::located_symbol}},
    {"cudaGetSymbolSize", {other, untouched}},
    {"cudaMemcpy", {destination, source}},
    {"cudaMemcpyAsync", {destination, source}},
    {"cudaMemcpy2D", {destination, other, source}},
    {"cudaMemcpy2DAsync", {destination, other, source}},
    {"cudaMemset", {destination}},
    {"cudaMemsetAsync", {destination}},
    {"cudaMalloc", {result}},
    {"cudaMallocAsync", {result}},
    {"cudaMallocHost", {result}},
    {"cudaMallocManaged", {result}},
    {"cudaMallocPitch", {result, result}},
    {"cudaHostAlloc", {result}},
    {"cudaHostGetDevicePointer", {result}},
    {"cudaCreateTextureObject", {result}},
    {"cudaCreateSurfaceObject", {result}},
    {"cudaFree", {untouched}},
    {"cudaFreeAsync", {untouched}},
    {"cudaFreeHost", {untouched}},
    {"cudaHostRegister", {untouched}},
    {"cudaHostUnregister", {untouched}},
    {"cudaMemAdvise", {untouched}},
    {"cudaMemPrefetchAsync", {untouched}},
    {"cudaPointerGetAttributes", {other, untouched}},
    {"free", {untouched}, host_route::symbol, in_part},
    {"memcpy", {destination, source}, host_route::symbol, in_part, returns_destination},
    {"memmove", {destination, source}, host_route::symbol, in_part, returns_destination},
    {"memset", {destination}, host_route::symbol, in_part, returns_destination},
    {"__memcpy_chk", {destination, source}, host_route::symbol, in_part, returns_destination},
    {"strcpy", {destination, source}, host_route::symbol, in_part, returns_destination},
    {"strncpy", {destination, source}, host_route::symbol, in_part, returns_destination},
    {"__strcpy_chk", {destination, source}, host_route::symbol, in_part, returns_destination},
    {"fread", {destination}, host_route::symbol, in_part},
    {"__fread_chk", {destination}, host_route::symbol, in_part},
    // Only the first of the variable arguments is sure to be one, and not what a register was left with.
    {"scanf", {other, destination}, host_route::symbol, in_part},
    {"fscanf", {other, other, destination}, host_route::symbol, in_part},
    {"sscanf", {other, other, destination}, host_route::symbol, in_part},
    // It gets the placeholder of a class with a destructor, which CUDA requires to be empty.
    {"__cxa_atexit", {other, untouched}},
};

// By the start of their mangled names. A result that is returned in memory moves the arguments up by one.
constexpr runtime_function mangled[] = {
    {"_ZNSirsER", {other, destination}, host_route::symbol, in_part},  // std::cin >> number
    {"_ZNSi10_M_extractI", {other, destination}, host_route::symbol, in_part},
    {"_ZNSi4readE", {other, destination}, host_route::symbol, in_part},
    {"_ZN7cuconst6detail7copy_toE", {written_symbol, source}},
    {"_ZN7cuconst6detail9copy_fromE", {destination, read_symbol}},
    {"_ZN7cuconst6detail8place_ofE", {argument_role::placed_symbol}, library},
    {"_ZN7cuconst6detail5writeE", {written_symbol}, library, in_part},
    {"_ZN7cuconst6detail4holdE", {written_symbol}, library, in_part},
    {"_ZN7cuconst6detail12check_sourceE", {written_symbol}, library, in_part},
    {"_ZN7cuconst6detail4readE", {read_symbol}, library, in_part},
    {"_ZN7cuconst6detail9read_eachE", {read_symbol}, library, in_part},
    {"_ZN7cuconst3setI", {written_symbol}, library, in_part},
    {"_ZN7cuconst3getI", {read_symbol, read_symbol}, library, in_part},
    {"_ZN7cuconst6reduceI", {read_symbol, read_symbol}, library, in_part},
};

}  // namespace runtime_table

const runtime_function* runtime_function_named(std::string_view name) {
  for (const runtime_function& each : runtime_table::mangled) {
    if (starts_with(name, each.name)) return &each;
  }
  if (starts_with(name, "__wrap_")) name.remove_prefix(7);
  if (starts_with(name, "__isoc99_") || starts_with(name, "__isoc23_")) name.remove_prefix(9);
  if (ends_with(name, "_ptds") || ends_with(name, "_ptsz")) name.remove_suffix(5);
  for (const runtime_function& each : runtime_table::functions) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

bool has_wrapper(const runtime_function& function) {
  return starts_with(function.name, "cudaMemcpy") || starts_with(function.name, "cudaMemset") ||
         function.name.find("Symbol") != std::string_view::npos;
}

bool is_cuconst_function(std::string_view name) {
  if (!starts_with(name, "_Z"))
    return starts_with(name, "__wrap_cu") || starts_with(name, "__wrap___cuda") ||
           starts_with(name, "cuconst_");
  // Past the marks of a lambda, a namespace, a const member function and internal linkage.
  name.remove_prefix(std::min(name.find_first_not_of("ZNKL", 1), name.size()));
  return starts_with(name, "7cuconst") || starts_with(name, "11cuconst_lib");
}

bool is_harmless(std::string_view name) {
  for (const std::string_view each : {"printf", "fprintf", "puts", "__printf_chk", "__fprintf_chk"}) {
    if (name == each) return true;
  }
  if (name == "_Unwind_Resume") return true;  // its one argument is the exception
  if (name == "_ZNSolsEPKv" || name == "_ZNSo9_M_insertIPKvEERSoT_") return true;  // std::cout << pointer
  for (const std::string_view prefix : {"__asan_report", "__asan_stack", "__tsan_func", "__tsan_read",
                                        "__tsan_write", "__ubsan_", "__cyg_profile_"}) {
    if (starts_with(name, prefix)) return true;
  }
  return false;
}

bool never_returns(std::string_view name) {
  for (const std::string_view each : {"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail",
                                      "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume", "_ZSt9terminatev"}) {
    if (name == each) return true;
  }
  return starts_with(name, "_ZSt") && name.find("__throw_") != std::string_view::npos;
}

}  // namespace cuconst::tool
