// nvcc gives each module a constructor that tells the runtime about its kernels and variables. These entry
// points are internal to CUDA; crt/host_runtime.h declares them.
#include "calls.hpp"

using cuconst::detail::serving_repair;

// Declares the real function, and begins the definition of its wrapper. hooks.cmake lists them for the
// linker.
#define CUCONST_HOOK(result, name, ...)                                                \
  extern "C" __attribute__((visibility("default"))) result __real_##name(__VA_ARGS__); \
  extern "C" result __wrap_##name(__VA_ARGS__)

CUCONST_HOOK(void**, __cudaRegisterFatBinary, void* wrapper) {
  void** const handle = __real___cudaRegisterFatBinary(wrapper);
  serving_repair().module_begun(handle, wrapper, cuconst_locate_here, &CUCONST_DETAIL_IMAGE);
  return handle;
}

CUCONST_HOOK(void, __cudaRegisterFunction, void** handle, const char* stub, char* function, const char* name,
             int limit, void* thread, void* block, void* block_size, void* grid_size, int* warp_size) {
  __real___cudaRegisterFunction(handle, stub, function, name, limit, thread, block, block_size, grid_size,
                                warp_size);
  serving_repair().kernel_added(handle, name);
}

CUCONST_HOOK(void, __cudaRegisterVar, void** handle, char* placeholder, char* address, const char* name,
             int external, std::size_t size, int constant, int global) {
  // Without -rdc, nvcc gives an extern declaration its own copy, which the runtime hides unless told
  // otherwise.
  if (serving_repair().variable_added(handle, placeholder, name, size, constant != 0)) external = 0;
  __real___cudaRegisterVar(handle, placeholder, address, name, external, size, constant, global);
}

CUCONST_HOOK(void, __cudaRegisterFatBinaryEnd, void** handle) {
  __real___cudaRegisterFatBinaryEnd(handle);
  serving_repair().module_ready(handle);
}

CUCONST_HOOK(void, __cudaUnregisterFatBinary, void** handle) {
  serving_repair().module_ending(handle);
  __real___cudaUnregisterFatBinary(handle);
}

// The names to share, one on each line. From `cuconst link-flags` they come through the link line alone. The
// linker can define numbers but not text, so `--defsym=cuconst_share_N=...` gives eight bytes at a time, and
// this section lays them out. cuconst_repair() compiles a stronger definition instead. The checker reads the
// section too.
#define CUCONST_TEXT(macro) CUCONST_QUOTED(macro)
#define CUCONST_QUOTED(text) #text

__asm__(R"(
  .pushsection cuconst_share, "aw"
  .balign 8
  .weak cuconst_shared_names
  .hidden cuconst_shared_names
cuconst_shared_names:
  .altmacro
  .macro cuconst_word number
    .weak cuconst_share_\number
    .hidden cuconst_share_\number
    .quad cuconst_share_\number
  .endm
  .set .Lcuconst_next, 0
  .rept )" CUCONST_TEXT(CUCONST_NAME_WORDS) R"(
    cuconst_word %.Lcuconst_next
    .set .Lcuconst_next, .Lcuconst_next + 1
  .endr
  .noaltmacro
  .quad 0
  .popsection
)");

extern "C" __attribute__((visibility("hidden"))) const char cuconst_shared_names[];

namespace {

// Before any module registers.
__attribute__((constructor(101))) void share_names() { serving_repair().share(cuconst_shared_names); }

}  // namespace
