#include "transfer/driver.hpp"

#include <dlfcn.h>

#include <string>

#include "registry/failure.hpp"

namespace cuconst::transfer {

#if CUDA_VERSION >= 12080
static_assert(sizeof(copy_attributes) == sizeof(CUmemcpyAttributes));
static_assert(offsetof(copy_attributes, flags) == offsetof(CUmemcpyAttributes, flags));
static_assert(int{copy_attributes::in_stream_order} == CU_MEMCPY_SRC_ACCESS_ORDER_STREAM);
static_assert(int{copy_attributes::during_the_call} == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL);
#endif

void driver::fail(CUresult status, const char* action) const {
  const char* text = nullptr;
  if (error_text(status, &text) != CUDA_SUCCESS || text == nullptr) text = "unknown error";
  // The runtime gives its errors the driver's numbers.
  throw registry::failure(
      std::string("CUDA could not ") + action + ": " + text + " (error " + std::to_string(status) + ")",
      static_cast<cudaError_t>(status));
}

bool driver::is_started(CUdevice device) const {
  unsigned flags = 0;
  int active = 0;
  check(primary_state(device, &flags, &active), "examine the device");
  return active != 0;
}

CUresult driver::finish(CUstream stream) const {
  const relaxed_capture allowed(*this);
  return wait_for_stream(stream);
}

driver load_driver(const char* library) {
  const auto no_driver = [] {
    return registry::failure("this machine has no CUDA driver; install NVIDIA's, or run where there is a GPU",
                             cudaErrorInsufficientDriver);
  };
  const auto too_old = [] {
    return registry::failure("the CUDA driver is too old; install one for CUDA 12.0 or later",
                             cudaErrorInsufficientDriver);
  };

  void* const handle = dlopen(library, RTLD_NOW | RTLD_NODELETE);
  if (handle == nullptr) throw no_driver();
  using lookup_function = CUresult (*)(const char*, void**, int, cuuint64_t, CUdriverProcAddressQueryResult*);
  const auto lookup = reinterpret_cast<lookup_function>(dlsym(handle, "cuGetProcAddress_v2"));
  const auto get_version = reinterpret_cast<CUresult (*)(int*)>(dlsym(handle, "cuDriverGetVersion"));
  if (lookup == nullptr || get_version == nullptr) throw too_old();
  int newest = 0;
  if (get_version(&newest) != CUDA_SUCCESS) throw no_driver();  // the toolkit's stub library

  const auto find = [&](const char* name, int version) {
    void* function = nullptr;
    const bool found =
        version <= newest &&
        lookup(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) == CUDA_SUCCESS;
    return found ? function : nullptr;
  };
  driver cuda;
#define CUCONST_FIND(member, name, version, ...) \
  cuda.member = reinterpret_cast<decltype(cuda.member)>(find(#name, version));
#define CUCONST_REQUIRE(member, ...) \
  if (cuda.member == nullptr) throw too_old();
  CUCONST_DRIVER_FUNCTIONS(CUCONST_FIND)
  CUCONST_OPTIONAL_DRIVER_FUNCTIONS(CUCONST_FIND)
  CUCONST_DRIVER_FUNCTIONS(CUCONST_REQUIRE)
#undef CUCONST_REQUIRE
#undef CUCONST_FIND

  const CUresult started = cuda.init(0);
  if (started != CUDA_ERROR_NO_DEVICE) {
    cuda.check(started, "start");
    cuda.check(cuda.device_count(&cuda.devices), "count the devices");
  }
  if (cuda.devices == 0) {
    throw registry::failure("the CUDA driver finds no device; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                            cudaErrorNoDevice);
  }
  return cuda;
}

}  // namespace cuconst::transfer
