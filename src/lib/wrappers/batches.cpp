// The calls that make many copies at once. Those copies have no order, so each that concerns a shared
// variable is made a batch of its own. The toolkit may be older than these calls, so their structs are
// written out here.
#include "arguments.hpp"

namespace CUCONST_LIB {
namespace wrappers {

// cudaMemcpyAttributes
struct copy_attributes {
  int members[6];
};

// cudaMemcpy3DBatchOp
struct batched_3d_copy {
  struct operand {
    enum : int { pointer = 1 } type;
    void* start;
    size_t rest[3];
  } from, to;
  size_t rest[4];
};

#if !CUCONST_DETAIL_IS_AMD && CUDART_VERSION >= 12080
static_assert(sizeof(copy_attributes) == sizeof(cudaMemcpyAttributes));
static_assert(sizeof(batched_3d_copy) == sizeof(cudaMemcpy3DBatchOp));
static_assert(offsetof(batched_3d_copy, to.start) == offsetof(cudaMemcpy3DBatchOp, dst.op.ptr.ptr));
#endif

namespace {

ends ends_in_batched(batched_3d_copy& copy) {
  const auto end_of = [](batched_3d_copy::operand& each) {
    return each.type == batched_3d_copy::operand::pointer ? somewhere_after(&each.start) : end{};
  };
  return {end_of(copy.to), end_of(copy.from)};
}

// Before CUDA 13 these calls say, through one more argument, which copy they refused.
struct refusal_index {
  refusal_index(bool is_there, void* argument) : index(is_there ? static_cast<size_t*>(argument) : nullptr) {}

  // Of a batch that began with the program's copy `first`.
  status after(status result, size_t first) const {
    if (result != success && index != nullptr && *index != SIZE_MAX) *index += first;
    return result;
  }

  size_t* index;
};

using batch_function = status(void* const*, const void* const*, const size_t*, size_t, const copy_attributes*,
                              const size_t*, size_t, void*, void*);

status copy_batch(batch_function* real, family caller, bool has_index, void* const* targets,
                  const void* const* sources, const size_t* sizes, size_t count,
                  const copy_attributes* attributes, const size_t* firsts, size_t kinds, void* eighth,
                  void* ninth) {
  const auto may_be_shared = [&](size_t i) {
    return may_be_in_site(targets[i]) || may_be_in_site(sources[i]);
  };
  const bool is_whole = targets != nullptr && sources != nullptr && sizes != nullptr &&
                        attributes != nullptr && firsts != nullptr && kinds != 0;
  size_t plain = 0;
  while (is_whole && plain < count && !may_be_shared(plain)) ++plain;
  if (!is_whole || plain == count)
    return real(targets, sources, sizes, count, attributes, firsts, kinds, eighth, ninth);

  const refusal_index refused(has_index, eighth);
  const size_t zero = 0;
  status result = success;
  for (size_t first = 0, kind = 0, next = 0; first < count && result == success; first = next) {
    while (kind + 1 < kinds && firsts[kind + 1] <= first) ++kind;
    const size_t end_of_kind = kind + 1 < kinds && firsts[kind + 1] < count ? firsts[kind + 1] : count;
    for (next = first; next < end_of_kind && !may_be_shared(next);) ++next;
    if (next != first) {
      result = real(targets + first, sources + first, sizes + first, next - first, attributes + kind, &zero,
                    1, eighth, ninth);
    } else {
      void* to = targets[next];
      const void* from = sources[next++];
      const ends of{{&to, sizes[first]}, {&from, sizes[first]}};
      const auto make = [&]() CUCONST_TINY {
        return real(&to, &from, sizes + first, 1, attributes + kind, &zero, 1, eighth, ninth);
      };
      auto* const stream = static_cast<stream_t>(has_index ? ninth : eighth);
      result = transfer(of, route(caller, CUCONST_IN_ORDER, stream), caller, program_call(make, of));
    }
    result = refused.after(result, first);
  }
  return result;
}

using batch_3d_function = status(size_t, const batched_3d_copy*, void*, void*, void*);

status copy_3d_batch(batch_3d_function* real, family caller, bool has_index, size_t count,
                     const batched_3d_copy* copies, void* third, void* fourth, void* fifth) {
  bool is_plain = true;
  for (size_t i = 0; copies != nullptr && i < count && is_plain; ++i) {
    const batched_3d_copy* each = copies + i;
    is_plain = !copied_ends<batched_3d_copy>(each, ends_in_batched).may_be_shared();
  }
  if (is_plain) return real(count, copies, third, fourth, fifth);

  auto* const stream = static_cast<stream_t>(has_index ? fifth : fourth);
  status result = success;
  for (size_t i = 0, one = 1; i < count && result == success; ++i) {
    const batched_3d_copy* each = copies + i;
    const copied_ends<batched_3d_copy> of(each, ends_in_batched);
    result = transfer(of, caller, CUCONST_IN_ORDER, stream, real, one, each, third, fourth, fifth);
    result = refusal_index(has_index, third).after(result, i);
  }
  return result;
}

}  // namespace

// `v` ends the name, before what per-thread streams add.
#define CUCONST_BATCH(api, v, ptsz, zero, has_index)                                                      \
  CUCONST_WRAP(                                                                                           \
      api##MemcpyBatchAsync##v##ptsz,                                                                     \
      (void* const* targets, const void* const* sources, const size_t* sizes, size_t count,               \
       const copy_attributes* attributes, const size_t* firsts, size_t kinds, void* eighth, void* ninth), \
      return copy_batch(real, zero, has_index, targets, sources, sizes, count, attributes, firsts, kinds, \
                        eighth, ninth))
#define CUCONST_BATCHES(api, v, ptsz, zero, has_index)                                                \
  CUCONST_BATCH(api, v, ptsz, zero, has_index)                                                        \
  CUCONST_WRAP(api##Memcpy3DBatchAsync##v##ptsz,                                                      \
               (size_t count, const batched_3d_copy* copies, void* third, void* fourth, void* fifth), \
               return copy_3d_batch(real, zero, has_index, count, copies, third, fourth, fifth))
// From CUDA 13.2, for a batch of one.
#define CUCONST_WITH_ATTRIBUTES(api, ptds, ptsz, zero)                                                       \
  CUCONST_WRAP(api##MemcpyWithAttributesAsync##ptsz,                                                         \
               (void* to, const void* from, size_t count, void* attributes, stream_t stream),                \
               return transfer(ends{{&to, count}, {&from, count}}, zero, CUCONST_IN_ORDER, stream, real, to, \
                               from, count, attributes, stream))                                             \
  CUCONST_WRAP(api##Memcpy3DWithAttributesAsync##ptsz,                                                       \
               (const batched_3d_copy* copy, unsigned long long flags, stream_t stream),                     \
               return transfer(copied_ends<batched_3d_copy>(copy, ends_in_batched), zero, CUCONST_IN_ORDER,  \
                               stream, real, copy, flags, stream))

#if CUCONST_DETAIL_IS_AMD
CUCONST_BATCHES(hip, , , legacy, true)
#else
#define CUCONST_RUNTIME_BATCHES(api, ptds, ptsz, zero) \
  CUCONST_BATCHES(api, , ptsz, zero, !is_cuda_13()) CUCONST_WITH_ATTRIBUTES(api, ptds, ptsz, zero)
#define CUCONST_DRIVER_BATCHES(api, ptds, ptsz, zero) \
  CUCONST_BATCHES(api, , ptsz, zero, true)            \
  CUCONST_BATCHES(api, _v2, ptsz, zero, false) CUCONST_WITH_ATTRIBUTES(api, ptds, ptsz, zero)
CUCONST_FOR_RUNTIME_STREAMS(CUCONST_RUNTIME_BATCHES)
CUCONST_FOR_DRIVER_STREAMS(CUCONST_DRIVER_BATCHES)
#endif

}  // namespace wrappers
}  // namespace CUCONST_LIB
