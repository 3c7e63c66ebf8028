// The copies and look-ups that take a symbol.
#include "symbols.hpp"

#include "arguments.hpp"

namespace CUCONST_LIB {
namespace wrappers {
namespace {

// The arguments of cudaMemcpyToSymbol or cudaMemcpyFromSymbol. The first two point to the wrapper's own.
struct symbol_copy {
  bool is_write;
  const void** symbol;
  void* other_end;
  size_t count;
  size_t offset;
  direction_t kind;
};

// `own` is the program's call, and `by_address` is cudaMemcpy of the same kind.
template <class... Parameters, class... Stream, class First, class Second>
status copy_with_any_symbol(const symbol_copy& copy, family caller, status (*own)(Parameters...),
                            status (*by_address)(void*, const void*, size_t, direction_t, Stream...),
                            First& first, Second& second, Stream... stream) {
  symbol_argument meant(*copy.symbol);
  *copy.symbol = meant.placeholder;
  const auto by_symbol = [&] { return own(first, second, copy.count, copy.offset, copy.kind, stream...); };
  const end other{copy.other_end, copy.count};
  if (copy.count == 0) return meant.placeholder != nullptr ? by_symbol() : success;
  if (!meant.is_shared() && !may_be_in_site(other.address())) return meant.after(by_symbol());

  // The engine gives the address of each copy that it wants the call made for. If only the other end is
  // shared, this one is ordinary device memory to it.
  void* site = nullptr;
  cuconst_end of_symbol{{meant.variable, copy.offset}, meant.placeholder, copy.count, 0};
  if (!meant.is_shared()) {
    if (const status refusal = meant.find_size(&meant.size); refusal != success) return refusal;
    if (const status refusal = meant.find_address(&site); refusal != success) return refusal;
    of_symbol.address = site = static_cast<char*>(site) + copy.offset;
  }
  const direction_t wrong_way = copy.is_write ? cuconst::detail::to_host : cuconst::detail::to_device;
  if (const int code = meant.objection(copy.count, copy.offset, copy.kind, wrong_way)) return noted(code);
  const auto make = [&]() CUCONST_TINY {
    if (site == nullptr) return meant.placeholder != nullptr ? by_symbol() : success;
    void* const others = const_cast<void*>(other.address());
    return by_address(copy.is_write ? site : others, copy.is_write ? others : site, copy.count, copy.kind,
                      stream...);
  };
  program_call call(make, copy.is_write ? ends{{&site}, other} : ends{other, {&site}});
  const cuconst_route path =
      route(caller, sizeof...(stream) == 0 ? CUCONST_WAIT : CUCONST_IN_ORDER, stream...);
  const cuconst_transfer asked{copy.is_write ? of_symbol : other.described(),
                               copy.is_write ? other.described() : of_symbol, copy.kind, path, &call};
  return call.conclude(serving_table().transfer(&asked), caller);
}

// Most calls go no further than this.
template <class Own, class ByAddress, class First, class Second, class... Stream>
status copy_with_symbol(const symbol_copy& copy, family caller, Own own, ByAddress by_address, First& first,
                        Second& second, Stream... stream) {
  if (symbol_argument::is_plain(*copy.symbol) && !may_be_in_site(end{copy.other_end}.address()))
    return own(first, second, copy.count, copy.offset, copy.kind, stream...);
  return copy_with_any_symbol(copy, caller, own, by_address, first, second, stream...);
}

}  // namespace

#define CUCONST_SYMBOL_COPIES(api, ptds, ptsz, zero)                                                       \
  CUCONST_IMPORT(memcpy_##zero, __real_, api##Memcpy##ptds,                                                \
                 (void* to, const void* from, size_t count, direction_t kind), (to, from, count, kind))    \
  CUCONST_IMPORT(memcpy_async_##zero, __real_, api##MemcpyAsync##ptsz,                                     \
                 (void* to, const void* from, size_t count, direction_t kind, stream_t stream),            \
                 (to, from, count, kind, stream))                                                          \
  CUCONST_WRAP(api##MemcpyToSymbol##ptds,                                                                  \
               (const void* symbol, const void* from, size_t count, size_t offset, direction_t kind),      \
               return copy_with_symbol({true, &symbol, &from, count, offset, kind}, zero, real,            \
                                       memcpy_##zero, symbol, from))                                       \
  CUCONST_WRAP(api##MemcpyToSymbolAsync##ptsz,                                                             \
               (const void* symbol, const void* from, size_t count, size_t offset, direction_t kind,       \
                stream_t stream),                                                                          \
               return copy_with_symbol({true, &symbol, &from, count, offset, kind}, zero, real,            \
                                       memcpy_async_##zero, symbol, from, stream))                         \
  CUCONST_WRAP(api##MemcpyFromSymbol##ptds,                                                                \
               (void* to, const void* symbol, size_t count, size_t offset, direction_t kind),              \
               return copy_with_symbol({false, &symbol, &to, count, offset, kind}, zero, real,             \
                                       memcpy_##zero, to, symbol))                                         \
  CUCONST_WRAP(                                                                                            \
      api##MemcpyFromSymbolAsync##ptsz,                                                                    \
      (void* to, const void* symbol, size_t count, size_t offset, direction_t kind, stream_t stream),      \
      return copy_with_symbol({false, &symbol, &to, count, offset, kind}, zero, real, memcpy_async_##zero, \
                              to, symbol, stream))
CUCONST_FOR_RUNTIME_STREAMS(CUCONST_SYMBOL_COPIES)

#define CUCONST_LOOK_UPS(api)                                               \
  CUCONST_WRAP(api##GetSymbolAddress, (void** address, const void* symbol), \
               return symbol_argument(symbol).find_address(address))        \
  CUCONST_WRAP(api##GetSymbolSize, (size_t * size, const void* symbol),     \
               return symbol_argument(symbol).find_size(size))
CUCONST_FOR_RUNTIME(CUCONST_LOOK_UPS)

}  // namespace wrappers
}  // namespace CUCONST_LIB

// A failure must not show in the program's last error.
extern "C" CUCONST_WEAK int cuconst_locate_here(const void* placeholder, void** address) {
  using namespace cuconst_lib::wrappers;
  const bool had_error = peek_at_last_error() != success;
  const status result = real_symbol_address(address, placeholder);
  if (result != success && !had_error) static_cast<void>(get_last_error());
  return result;
}
