// The calls that add a copy or a memset to a graph by hand, or change one.
#include "nodes.hpp"

#include "symbols.hpp"

namespace CUCONST_LIB {
namespace wrappers {
namespace {

// A node that names a symbol is made from its address instead. If that is refused, `result` says why.
void* address_for_node(const void* symbol, size_t count, size_t offset, direction_t kind, bool is_write,
                       status& result) {
  const direction_t wrong_way = is_write ? cuconst::detail::to_host : cuconst::detail::to_device;
  symbol_argument meant(symbol);
  void* address = nullptr;
  result = meant.find_size(&meant.size);
  if (result == success) result = noted(meant.objection(count, offset, kind, wrong_way));
  if (result == success) result = meant.find_address(&address);
  return result == success ? static_cast<char*>(address) + offset : nullptr;
}

}  // namespace

#define CUCONST_NODE_CALLS(api, front, back, step, parameters, arguments)                                    \
  CUCONST_WRAP(api##front##Memcpy##back, (CUCONST_LIST parameters, const node_copy* copy),                   \
               return around(step, copied_ends<node_copy>(copy, ends_in_3d), legacy, real,                   \
                             CUCONST_LIST arguments, copy))                                                  \
  CUCONST_WRAP(api##front##Memset##back, (CUCONST_LIST parameters, const node_memset* fill),                 \
               return around(step, copied_ends<node_memset>(fill, ends_in_memset), legacy, real,             \
                             CUCONST_LIST arguments, fill))                                                  \
  CUCONST_WRAP(api##front##Memcpy##back##1D,                                                                 \
               (CUCONST_LIST parameters, void* to, const void* from, size_t count, direction_t kind),        \
               return around(step, ends{{&to, count}, {&from, count}}, legacy, real, CUCONST_LIST arguments, \
                             to, from, count, kind))                                                         \
  CUCONST_WRAP(api##front##Memcpy##back##ToSymbol,                                                           \
               (CUCONST_LIST parameters, const void* symbol, const void* from, size_t count, size_t offset,  \
                direction_t kind),                                                                           \
               status result = success;                                                                      \
               void* const to = address_for_node(symbol, count, offset, kind, true, result);                 \
               if (result != success) return result;                                                         \
               return __wrap_##api##front##Memcpy##back##1D(CUCONST_LIST arguments, to, from, count, kind))  \
  CUCONST_WRAP(api##front##Memcpy##back##FromSymbol,                                                         \
               (CUCONST_LIST parameters, void* to, const void* symbol, size_t count, size_t offset,          \
                direction_t kind),                                                                           \
               status result = success;                                                                      \
               const void* const from = address_for_node(symbol, count, offset, kind, false, result);        \
               if (result != success) return result;                                                         \
               return __wrap_##api##front##Memcpy##back##1D(CUCONST_LIST arguments, to, from, count, kind))
#define CUCONST_RUNTIME_NODES(api) CUCONST_FOR_NODE_CALLS(CUCONST_NODE_CALLS, api)
CUCONST_FOR_RUNTIME(CUCONST_RUNTIME_NODES)

#if !CUCONST_DETAIL_IS_AMD && !CUCONST_DETAIL_IS_WINDOWS
// Changing a graph's node takes no context, and passing one is harmless.
#define CUCONST_DRIVER_NODES(api, front, back, step, parameters, arguments)                                 \
  CUCONST_WRAP(api##front##Memcpy##back,                                                                    \
               (CUCONST_LIST parameters, const CUDA_MEMCPY3D* copy, CUcontext context),                     \
               return around(step, copied_ends<CUDA_MEMCPY3D>(copy, ends_in_driver_copy), legacy_of_driver, \
                             real, CUCONST_LIST arguments, copy, context))                                  \
  CUCONST_WRAP(api##front##Memset##back,                                                                    \
               (CUCONST_LIST parameters, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context),           \
               return around(step, copied_ends<CUDA_MEMSET_NODE_PARAMS>(fill, ends_in_memset),              \
                             legacy_of_driver, real, CUCONST_LIST arguments, fill, context))
CUCONST_FOR_NODE_CALLS(CUCONST_DRIVER_NODES, cu)
#endif

}  // namespace wrappers
}  // namespace CUCONST_LIB
