// Goes before HIP 5.2's header for NVIDIA's cards. It declares what that header needs and CUDA 12 has
// removed, and the calls of src/lib/gpu/hip.cpp that only the header for AMD has.
#pragma once

#define __HIP_PLATFORM_NVIDIA__

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

struct textureReference;
template <class T, int Rank, cudaTextureReadMode Mode>
struct texture;
template <class... Arguments>
cudaError_t cudaBindTexture(const Arguments&...);
template <class... Arguments>
cudaError_t cudaBindTexture2D(const Arguments&...);
template <class... Arguments>
cudaError_t cudaBindTextureToArray(const Arguments&...);
template <class... Arguments>
cudaError_t cudaUnbindTexture(const Arguments&...);
template <class... Arguments>
cudaError_t cudaGetTextureAlignmentOffset(const Arguments&...);

// A test program must start with no driver, so it cannot link one.
template <class... Arguments>
CUresult call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(driver, name))(arguments...);
}
#define cuPointerGetAttribute(...) call_driver("cuPointerGetAttribute", __VA_ARGS__)
#define cuModuleGetFunction(...) call_driver("cuModuleGetFunction", __VA_ARGS__)
#define cuModuleGetGlobal_v2(...) call_driver("cuModuleGetGlobal_v2", __VA_ARGS__)

#include <hip/hip_runtime_api.h>

inline hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode));
}

// cudaStreamGetDevice refuses a stream that is being captured.
inline int hipGetStreamDeviceId(hipStream_t stream) {
  CUcontext context = nullptr;
  int device = -1;
  if (call_driver("cuStreamGetCtx", stream, &context) != CUDA_SUCCESS) return device;
  call_driver("cuCtxPushCurrent_v2", context);
  call_driver("cuCtxGetDevice", &device);
  call_driver("cuCtxPopCurrent_v2", &context);
  return device;
}
