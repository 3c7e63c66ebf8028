// The copies and memsets that take a device address, which may be that of a shared variable's copy.
#include "arguments.hpp"

namespace CUCONST_LIB {
namespace wrappers {

// Wraps a call, and its form that takes a stream. `v` and `async_v` end the two names, before what per-thread
// streams add. `how` says whether the first form waits, and `of` gives the ends.
#define CUCONST_PAIR(api, ptds, ptsz, zero, name, v, async_v, how, of, parameters, arguments) \
  CUCONST_WRAP(api##name##v##ptds, parameters,                                                \
               return transfer(of, zero, how, nullptr, real, CUCONST_LIST arguments))         \
  CUCONST_WRAP(api##name##Async##async_v##ptsz, (CUCONST_LIST parameters, stream_t stream),   \
               return transfer(of, zero, CUCONST_IN_ORDER, stream, real, CUCONST_LIST arguments, stream))

using pitched_t = CUCONST_DETAIL_GPU(PitchedPtr);
using extent_t = CUCONST_DETAIL_GPU(Extent);
using copy_3d = CUCONST_DETAIL_GPU(Memcpy3DParms);
using array_t = CUCONST_DETAIL_GPU(Array_const_t);

#define CUCONST_RUNTIME_COPIES(api, ptds, ptsz, zero)                                                        \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memcpy, , , CUCONST_WAIT, (ends{{&to, count}, {&from, count}, kind}),  \
               (void* to, const void* from, size_t count, direction_t kind), (to, from, count, kind))        \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memcpy2D, , , CUCONST_WAIT,                                            \
               (ends{{&to, span_of(to_pitch, width, height)}, {&from, span_of(from_pitch, width, height)}}), \
               (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, \
                direction_t kind),                                                                           \
               (to, to_pitch, from, from_pitch, width, height, kind))                                        \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memcpy3D, , , CUCONST_WAIT, copied_ends<copy_3d>(copy, ends_in_3d),    \
               (const copy_3d* copy), (copy))                                                                \
  CUCONST_PAIR(api, ptds, ptsz, zero, MemcpyFromArray, , , CUCONST_WAIT, (ends{{&to, count}}),               \
               (void* to, array_t from, size_t x, size_t y, size_t count, direction_t kind),                 \
               (to, from, x, y, count, kind))                                                                \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memcpy2DFromArray, , , CUCONST_WAIT,                                   \
               (ends{{&to, span_of(pitch, width, height)}}),                                                 \
               (void* to, size_t pitch, array_t from, size_t x, size_t y, size_t width, size_t height,       \
                direction_t kind),                                                                           \
               (to, pitch, from, x, y, width, height, kind))                                                 \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memset, , , CUCONST_IN_ORDER, (ends{{&to, count}}),                    \
               (void* to, int value, size_t count), (to, value, count))                                      \
  CUCONST_PAIR(                                                                                              \
      api, ptds, ptsz, zero, Memset2D, , , CUCONST_IN_ORDER, (ends{{&to, span_of(pitch, width, height)}}),   \
      (void* to, size_t pitch, int value, size_t width, size_t height), (to, pitch, value, width, height))   \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memset3D, , , CUCONST_IN_ORDER, (ends{somewhere_after(&to.ptr)}),      \
               (pitched_t to, int value, extent_t size), (to, value, size))
CUCONST_FOR_RUNTIME_STREAMS(CUCONST_RUNTIME_COPIES)

// This one has no form for per-thread streams.
#define CUCONST_PEER_COPIES(api)                                                                        \
  CUCONST_PAIR(api, , , legacy, MemcpyPeer, , , CUCONST_IN_ORDER, (ends{{&to, count}, {&from, count}}), \
               (void* to, int to_device, const void* from, int from_device, size_t count),              \
               (to, to_device, from, from_device, count))
CUCONST_FOR_RUNTIME(CUCONST_PEER_COPIES)

#if !CUCONST_DETAIL_IS_AMD
#define CUCONST_PEER_3D_COPIES(api, ptds, ptsz, zero)                                                     \
  CUCONST_PAIR(api, ptds, ptsz, zero, Memcpy3DPeer, , , CUCONST_IN_ORDER,                                 \
               copied_ends<cudaMemcpy3DPeerParms>(copy, ends_in_3d), (const cudaMemcpy3DPeerParms* copy), \
               (copy))
CUCONST_FOR_RUNTIME_STREAMS(CUCONST_PEER_3D_COPIES)
#endif

#if !CUCONST_DETAIL_IS_WINDOWS
// The driver's calls, which HIP has too. Its addresses are numbers of a pointer's size.
#define CUCONST_DRIVER_COPY(api, ptds, ptsz, zero, name, v, direction)                                      \
  CUCONST_PAIR(api, ptds, ptsz, zero, name, v, v, CUCONST_WAIT,                                             \
               (ends{{&to, count}, {&from, count}, direction}), (void* to, const void* from, size_t count), \
               (to, from, count))
#define CUCONST_DRIVER_MEMSET(api, ptds, ptsz, zero, v, bits, Value)                       \
  CUCONST_PAIR(api, ptds, ptsz, zero, MemsetD##bits, v, , CUCONST_IN_ORDER,                \
               (ends{{&to, count * sizeof value}}), (void* to, Value value, size_t count), \
               (to, value, count))                                                         \
  CUCONST_PAIR(api, ptds, ptsz, zero, MemsetD2D##bits, v, , CUCONST_IN_ORDER,              \
               (ends{{&to, span_of(pitch, width * sizeof value, height)}}),                \
               (void* to, size_t pitch, Value value, size_t width, size_t height),         \
               (to, pitch, value, width, height))
#define CUCONST_DRIVER_STRUCT(api, ptds, ptsz, zero, name, v, Copy) \
  CUCONST_PAIR(api, ptds, ptsz, zero, name, v, v, CUCONST_WAIT,     \
               copied_ends<Copy>(copy, ends_in_driver_copy), (const Copy* copy), (copy))
#define CUCONST_DRIVER_COPIES(api, ptds, ptsz, zero, v)                                               \
  CUCONST_DRIVER_COPY(api, ptds, ptsz, zero, MemcpyHtoD, v, CUCONST_DETAIL_GPU(MemcpyHostToDevice))   \
  CUCONST_DRIVER_COPY(api, ptds, ptsz, zero, MemcpyDtoH, v, CUCONST_DETAIL_GPU(MemcpyDeviceToHost))   \
  CUCONST_DRIVER_COPY(api, ptds, ptsz, zero, MemcpyDtoD, v, CUCONST_DETAIL_GPU(MemcpyDeviceToDevice)) \
  CUCONST_DRIVER_MEMSET(api, ptds, ptsz, zero, v, 8, unsigned char)                                   \
  CUCONST_DRIVER_MEMSET(api, ptds, ptsz, zero, v, 16, unsigned short)                                 \
  CUCONST_DRIVER_MEMSET(api, ptds, ptsz, zero, v, 32, unsigned)
#define CUCONST_WRITE_VALUE(name, zero, Value)                                                              \
  CUCONST_WRAP(name, (stream_t stream, void* to, Value value, unsigned flags),                              \
               return transfer(ends{{&to, sizeof value}}, zero, CUCONST_IN_ORDER, stream, real, stream, to, \
                               value, flags))

#if CUCONST_DETAIL_IS_AMD
CUCONST_DRIVER_COPIES(hip, , , legacy, )
CUCONST_DRIVER_STRUCT(hip, , , legacy, MemcpyParam2D, , hip_Memcpy2D)
CUCONST_DRIVER_STRUCT(hip, , , legacy, DrvMemcpy2DUnaligned, , hip_Memcpy2D)
CUCONST_DRIVER_STRUCT(hip, , , legacy, DrvMemcpy3D, , HIP_MEMCPY3D)
CUCONST_WRITE_VALUE(hipStreamWriteValue32, legacy, std::uint32_t)
CUCONST_WRITE_VALUE(hipStreamWriteValue64, legacy, std::uint64_t)
CUCONST_WRAP(hipMemcpyWithStream,
             (void* to, const void* from, size_t count, direction_t kind, stream_t stream),
             return transfer(ends{{&to, count}, {&from, count}, kind}, legacy, CUCONST_WAIT, stream, real, to,
                             from, count, kind, stream))
#else
#define CUCONST_CUDA_DRIVER_COPIES(api, ptds, ptsz, zero)                                                  \
  CUCONST_DRIVER_COPIES(api, ptds, ptsz, zero, _v2)                                                        \
  CUCONST_DRIVER_COPY(api, ptds, ptsz, zero, Memcpy, , cudaMemcpyDefault)                                  \
  CUCONST_DRIVER_STRUCT(api, ptds, ptsz, zero, Memcpy2D, _v2, CUDA_MEMCPY2D)                               \
  CUCONST_DRIVER_STRUCT(api, ptds, ptsz, zero, Memcpy3D, _v2, CUDA_MEMCPY3D)                               \
  CUCONST_DRIVER_STRUCT(api, ptds, ptsz, zero, Memcpy3DPeer, , CUDA_MEMCPY3D_PEER)                         \
  CUCONST_PAIR(api, ptds, ptsz, zero, MemcpyPeer, , , CUCONST_IN_ORDER,                                    \
               (ends{{&to, count}, {&from, count}}),                                                       \
               (void* to, CUcontext to_context, const void* from, CUcontext from_context, size_t count),   \
               (to, to_context, from, from_context, count))                                                \
  CUCONST_WRAP(api##Memcpy2DUnaligned_v2##ptds, (const CUDA_MEMCPY2D* copy),                               \
               return transfer(copied_ends<CUDA_MEMCPY2D>(copy, ends_in_driver_copy), zero, CUCONST_WAIT,  \
                               nullptr, real, copy))                                                       \
  CUCONST_WRAP(                                                                                            \
      api##MemcpyAtoD_v2##ptds, (void* to, CUarray from, size_t offset, size_t count),                     \
      return transfer(ends{{&to, count}}, zero, CUCONST_IN_ORDER, nullptr, real, to, from, offset, count)) \
  CUCONST_WRITE_VALUE(api##StreamWriteValue32_v2##ptsz, zero, std::uint32_t)                               \
  CUCONST_WRITE_VALUE(api##StreamWriteValue64_v2##ptsz, zero, std::uint64_t)
CUCONST_FOR_DRIVER_STREAMS(CUCONST_CUDA_DRIVER_COPIES)
#endif
#endif

}  // namespace wrappers
}  // namespace CUCONST_LIB
