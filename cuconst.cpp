// The whole library as one file, for a build that installs nothing:
//
//   nvcc -I cuconst/include *.cu cuconst/cuconst.cpp -optf cuconst/link.flags
//
// g++ and clang take that file as @cuconst/link.flags, and hipcc takes @cuconst/link-hip.flags. Name this
// file after the .cu files. Several executables and libraries in a process may each have it, and will find
// each other.
//
// Stream 0 never reaches the library as it is, and the wrappers name both forms of each call themselves.
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuconst/detail/config.hpp>

#if !CUCONST_DETAIL_HAS_CXX17
#error "cuconst.cpp needs C++17; compile this one file with -std=c++17, and the others as before"
#elif !defined(__cpp_exceptions)
#error \
    "cuconst.cpp uses exceptions inside; compile this one file without -fno-exceptions, and the others as before"
#elif !CUCONST_DETAIL_IS_DEVICE_PASS
// This comes first, because it must see HIP's header before anything else does.
#if CUCONST_DETAIL_IS_AMD
#include "src/lib/gpu/hip.cpp"
#else
#include "src/lib/gpu/cuda.cpp"
#endif

#include "src/lib/api/exports.cpp"
#include "src/lib/api/process.cpp"
#include "src/lib/api/table.cpp"
#include "src/lib/engine/attach.cpp"
#include "src/lib/engine/changes.cpp"
#include "src/lib/engine/contexts.cpp"
#include "src/lib/engine/gate.cpp"
#include "src/lib/engine/graphs.cpp"
#include "src/lib/engine/images.cpp"
#include "src/lib/engine/launch.cpp"
#include "src/lib/engine/memcpy.cpp"
#include "src/lib/engine/nodes.cpp"
#include "src/lib/engine/order.cpp"
#include "src/lib/engine/read.cpp"
#include "src/lib/engine/restore.cpp"
#include "src/lib/engine/sites.cpp"
#include "src/lib/engine/value.cpp"
#include "src/lib/engine/write.cpp"
#include "src/lib/registry/lookup.cpp"
#include "src/lib/registry/module_names.cpp"
#include "src/lib/registry/registry.cpp"
#include "src/lib/send/gpu_context.cpp"
#include "src/lib/send/graph_storage.cpp"
#include "src/lib/send/plan.cpp"
#include "src/lib/send/sender.cpp"
#include "src/lib/wrappers/copies.cpp"
#include "src/lib/wrappers/image.cpp"
#include "src/lib/wrappers/nodes.cpp"
#include "src/lib/wrappers/symbols.cpp"
#include "src/names/grouping.cpp"
#include "src/names/identity.cpp"

#if !CUCONST_DETAIL_IS_WINDOWS
#include "src/lib/wrappers/batches.cpp"
#include "src/lib/wrappers/launches.cpp"
#if CUCONST_DETAIL_IS_AMD
#include "src/lib/wrappers/newer_hip.cpp"
#else
#include "src/lib/wrappers/graphs.cpp"
#endif
#endif

// This comes last, because Windows' header has macros for common words.
#if CUCONST_DETAIL_IS_WINDOWS
#include "src/lib/os/windows.cpp"
#else
#include "src/lib/os/linux.cpp"
#endif
#endif
