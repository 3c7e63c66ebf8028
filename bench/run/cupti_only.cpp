// What CUPTI itself costs: the driver loads this as it does the observer, and it does nothing with the calls
// that the benchmark's steps make.
#include <cupti.h>

#include <initializer_list>

extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber = nullptr;
  cuptiSubscribe(
      &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr);
  for (const auto call :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLibraryGetGlobal,
        CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2,
        CUPTI_DRIVER_TRACE_CBID_cuEventRecord, CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent})
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
  for (const auto call : {CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyToSymbol_v3020,
                          CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyToSymbolAsync_v3020})
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, call);
  return 1;
}
