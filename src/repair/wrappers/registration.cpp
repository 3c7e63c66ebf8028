// nvcc gives each module a constructor that tells the runtime about its kernels and variables. These entry
// points are internal to CUDA; crt/host_runtime.h declares them.
#include "repair/wrappers/wrap.hpp"

using namespace cuconst::wrappers;

int cuconst::wrappers::locate(const void* shadow, void** address) {
  const cudaError_t before = cudaPeekAtLastError();
  const cudaError_t status = __real_cudaGetSymbolAddress(address, shadow);
  if (status != cudaSuccess && before == cudaSuccess) static_cast<void>(cudaGetLastError());
  return status;
}

CUCONST_WRAP(void**, __cudaRegisterFatBinary, void* wrapper) {
  void** const handle = __real___cudaRegisterFatBinary(wrapper);
  repair::module_begun(handle, wrapper, cuconst::wrappers::locate);
  return handle;
}

CUCONST_WRAP(void, __cudaRegisterFunction, void** handle, const char* stub, char* function, const char* name,
             int limit, void* thread, void* block, void* block_size, void* grid_size, int* warp_size) {
  __real___cudaRegisterFunction(handle, stub, function, name, limit, thread, block, block_size, grid_size,
                                warp_size);
  repair::kernel_added(handle, name);
}

CUCONST_WRAP(void, __cudaRegisterVar, void** handle, char* shadow, char* address, const char* name,
             int external, std::size_t size, int constant, int global) {
  // Without -rdc, nvcc gives an extern declaration its own copy, which the runtime hides unless told
  // otherwise.
  if (repair::variable_added(handle, shadow, name, size, constant != 0)) external = 0;
  __real___cudaRegisterVar(handle, shadow, address, name, external, size, constant, global);
}

CUCONST_WRAP(void, __cudaRegisterFatBinaryEnd, void** handle) {
  __real___cudaRegisterFatBinaryEnd(handle);
  repair::module_ready(handle);
}

CUCONST_WRAP(void, __cudaUnregisterFatBinary, void** handle) {
  repair::module_ending(handle);
  __real___cudaUnregisterFatBinary(handle);
}
