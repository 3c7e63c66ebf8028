// Windows' linkers have no --wrap, so there the calls that follow this header are sent to the library's
// wrappers by macros. Those before it, and those in files without it, stay the runtime's own.
#pragma once

#include <cuconst/detail/config.hpp>

#if CUCONST_DETAIL_IS_AMD
#error "cuconst supports HIP only on Linux"
#elif !defined(CUCONST_NO_OVERLOADS) && __has_include(<cuda_runtime_api.h>)

// The macros must not rename the runtime's own declarations.
#include <cuda_runtime_api.h>

// The wrapper of a call without a stream, and of one with.
#if CUCONST_DETAIL_PER_THREAD
#define CUCONST_DETAIL_PLAIN(name) __wrap_cuda##name##_ptds
#define CUCONST_DETAIL_ASYNC(name) __wrap_cuda##name##Async_ptsz
#else
#define CUCONST_DETAIL_PLAIN(name) __wrap_cuda##name
#define CUCONST_DETAIL_ASYNC(name) __wrap_cuda##name##Async
#endif

#define CUCONST_DETAIL_PAIR(name, ...)                 \
  cudaError_t CUCONST_DETAIL_PLAIN(name)(__VA_ARGS__); \
  cudaError_t CUCONST_DETAIL_ASYNC(name)(__VA_ARGS__, cudaStream_t = 0);

// Calls X(the name around "Memcpy" or "Memset", the first parameters and arguments) for adding a node,
// changing it in a graph, and changing it in an executable graph.
#define CUCONST_DETAIL_FOR_NODE_CALLS(X)                                                                     \
  X(__wrap_cudaGraphAdd, Node, (cudaGraphNode_t * a_, cudaGraph_t b_, const cudaGraphNode_t* c_, size_t d_), \
    (a_, b_, c_, d_))                                                                                        \
  X(__wrap_cudaGraph, NodeSetParams, (cudaGraphNode_t a_), (a_))                                             \
  X(__wrap_cudaGraphExec, NodeSetParams, (cudaGraphExec_t a_, cudaGraphNode_t b_), (a_, b_))
#define CUCONST_DETAIL_LIST(...) __VA_ARGS__

#define CUCONST_DETAIL_NODES(front, back, first, arguments)                                                  \
  cudaError_t front##Memcpy##back(CUCONST_DETAIL_LIST first, const cudaMemcpy3DParms*);                      \
  cudaError_t front##Memset##back(CUCONST_DETAIL_LIST first, const cudaMemsetParams*);                       \
  cudaError_t front##Memcpy##back##1D(CUCONST_DETAIL_LIST first, void*, const void*, size_t,                 \
                                      cudaMemcpyKind);                                                       \
  cudaError_t front##Memcpy##back##ToSymbol(CUCONST_DETAIL_LIST first, const void*, const void*, size_t,     \
                                            size_t, cudaMemcpyKind);                                         \
  cudaError_t front##Memcpy##back##FromSymbol(CUCONST_DETAIL_LIST first, void*, const void*, size_t, size_t, \
                                              cudaMemcpyKind);

extern "C" {
cudaError_t CUCONST_DETAIL_PLAIN(MemcpyToSymbol)(const void*, const void*, size_t, size_t = 0,
                                                 cudaMemcpyKind = cudaMemcpyHostToDevice);
cudaError_t CUCONST_DETAIL_PLAIN(MemcpyFromSymbol)(void*, const void*, size_t, size_t = 0,
                                                   cudaMemcpyKind = cudaMemcpyDeviceToHost);
cudaError_t CUCONST_DETAIL_ASYNC(MemcpyToSymbol)(const void*, const void*, size_t, size_t, cudaMemcpyKind,
                                                 cudaStream_t = 0);
cudaError_t CUCONST_DETAIL_ASYNC(MemcpyFromSymbol)(void*, const void*, size_t, size_t, cudaMemcpyKind,
                                                   cudaStream_t = 0);
cudaError_t __wrap_cudaGetSymbolAddress(void**, const void*);
cudaError_t __wrap_cudaGetSymbolSize(size_t*, const void*);
cudaError_t __wrap_cudaMemcpyPeer(void*, int, const void*, int, size_t);
cudaError_t __wrap_cudaMemcpyPeerAsync(void*, int, const void*, int, size_t, cudaStream_t = 0);
CUCONST_DETAIL_PAIR(Memcpy, void*, const void*, size_t, cudaMemcpyKind)
CUCONST_DETAIL_PAIR(Memcpy2D, void*, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind)
CUCONST_DETAIL_PAIR(Memcpy3D, const cudaMemcpy3DParms*)
CUCONST_DETAIL_PAIR(Memcpy3DPeer, const cudaMemcpy3DPeerParms*)
CUCONST_DETAIL_PAIR(MemcpyFromArray, void*, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind)
CUCONST_DETAIL_PAIR(Memcpy2DFromArray, void*, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t,
                    cudaMemcpyKind)
CUCONST_DETAIL_PAIR(Memset, void*, int, size_t)
CUCONST_DETAIL_PAIR(Memset2D, void*, size_t, int, size_t, size_t)
CUCONST_DETAIL_PAIR(Memset3D, cudaPitchedPtr, int, cudaExtent)
CUCONST_DETAIL_FOR_NODE_CALLS(CUCONST_DETAIL_NODES)
}

// cuda_runtime.h has templates that take the variable itself. If it comes later, the macros rename them.
#ifdef __CUDA_RUNTIME_H__
#define CUCONST_DETAIL_SYMBOL (const void*)CUCONST_DETAIL_ADDRESS(symbol_)
#define CUCONST_DETAIL_NODE_TEMPLATES(front, back, first, arguments)                                      \
  template <class Type_>                                                                                  \
  cudaError_t front##Memcpy##back##ToSymbol(CUCONST_DETAIL_LIST first, const Type_& symbol_,              \
                                            const void* from_, size_t count_, size_t offset_,             \
                                            cudaMemcpyKind kind_) {                                       \
    return front##Memcpy##back##ToSymbol(CUCONST_DETAIL_LIST arguments, CUCONST_DETAIL_SYMBOL, from_,     \
                                         count_, offset_, kind_);                                         \
  }                                                                                                       \
  template <class Type_>                                                                                  \
  cudaError_t front##Memcpy##back##FromSymbol(CUCONST_DETAIL_LIST first, void* to_, const Type_& symbol_, \
                                              size_t count_, size_t offset_, cudaMemcpyKind kind_) {      \
    return front##Memcpy##back##FromSymbol(CUCONST_DETAIL_LIST arguments, to_, CUCONST_DETAIL_SYMBOL,     \
                                           count_, offset_, kind_);                                       \
  }

extern "C++" {
CUCONST_DETAIL_FOR_NODE_CALLS(CUCONST_DETAIL_NODE_TEMPLATES)
template <class Type_>
cudaError_t CUCONST_DETAIL_PLAIN(MemcpyToSymbol)(const Type_& symbol_, const void* from_, size_t count_,
                                                 size_t offset_ = 0,
                                                 cudaMemcpyKind kind_ = cudaMemcpyHostToDevice) {
  return CUCONST_DETAIL_PLAIN(MemcpyToSymbol)(CUCONST_DETAIL_SYMBOL, from_, count_, offset_, kind_);
}
template <class Type_>
cudaError_t CUCONST_DETAIL_ASYNC(MemcpyToSymbol)(const Type_& symbol_, const void* from_, size_t count_,
                                                 size_t offset_ = 0,
                                                 cudaMemcpyKind kind_ = cudaMemcpyHostToDevice,
                                                 cudaStream_t stream_ = 0) {
  return CUCONST_DETAIL_ASYNC(MemcpyToSymbol)(CUCONST_DETAIL_SYMBOL, from_, count_, offset_, kind_, stream_);
}
template <class Type_>
cudaError_t CUCONST_DETAIL_PLAIN(MemcpyFromSymbol)(void* to_, const Type_& symbol_, size_t count_,
                                                   size_t offset_ = 0,
                                                   cudaMemcpyKind kind_ = cudaMemcpyDeviceToHost) {
  return CUCONST_DETAIL_PLAIN(MemcpyFromSymbol)(to_, CUCONST_DETAIL_SYMBOL, count_, offset_, kind_);
}
template <class Type_>
cudaError_t CUCONST_DETAIL_ASYNC(MemcpyFromSymbol)(void* to_, const Type_& symbol_, size_t count_,
                                                   size_t offset_ = 0,
                                                   cudaMemcpyKind kind_ = cudaMemcpyDeviceToHost,
                                                   cudaStream_t stream_ = 0) {
  return CUCONST_DETAIL_ASYNC(MemcpyFromSymbol)(to_, CUCONST_DETAIL_SYMBOL, count_, offset_, kind_, stream_);
}
template <class Type_>
cudaError_t __wrap_cudaGetSymbolAddress(void** address_, const Type_& symbol_) {
  return __wrap_cudaGetSymbolAddress(address_, CUCONST_DETAIL_SYMBOL);
}
template <class Type_>
cudaError_t __wrap_cudaGetSymbolSize(size_t* size_, const Type_& symbol_) {
  return __wrap_cudaGetSymbolSize(size_, CUCONST_DETAIL_SYMBOL);
}
}
#endif

#include <cuconst/detail/windows_names.hpp>

#endif
