// Stands in for CUPTI where there is no GPU. It knows one driver function, and answers a subscription with
// the number in FAKE_CUPTI_RESULT.
#include <cupti_callbacks.h>

#include <array>
#include <cstdlib>

namespace {

constexpr CUpti_CallbackId launch_id = 5;
CUpti_CallbackFunc callback = nullptr;
void* callback_state = nullptr;
bool launch_is_enabled = false;

}  // namespace

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc function, void* state) {
  callback = function;
  callback_state = state;
  const char* result = std::getenv("FAKE_CUPTI_RESULT");
  return static_cast<CUptiResult>(result != nullptr ? std::atoi(result) : 0);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  *name = "cuLaunchKernel_ptsz";
  return domain == CUPTI_CB_DOMAIN_DRIVER_API && id == launch_id ? CUPTI_SUCCESS
                                                                 : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id == launch_id) launch_is_enabled = enable != 0;
  return CUPTI_SUCCESS;
}

extern "C" void fake_launch(CUresult result) {
  const std::array<void*, 8> arguments{};
  for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    CUpti_CallbackData data{};
    data.callbackSite = site;
    data.functionParams = arguments.data();
    data.functionReturnValue = &result;
    if (launch_is_enabled) callback(callback_state, CUPTI_CB_DOMAIN_DRIVER_API, launch_id, &data);
  }
}
