// Stands in for CUPTI where there is no GPU. It answers a subscription with the number in FAKE_CUPTI_RESULT.
#include "fake_cupti.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>
#include <vector>

namespace {

// It is never destroyed, because CUDA calls go on while the process exits.
struct cupti_state {
  std::vector<std::string> functions{"", "cuLaunchKernel_ptsz"};  // by callback id, which starts at 1
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
  CUpti_CallbackFunc callback = nullptr;
  void* subscribers_state = nullptr;
};

cupti_state& state() {
  static cupti_state& only = *new cupti_state;
  return only;
}

CUpti_CallbackDomain domain_of(const std::string& function) {
  return function.find("cuda") != std::string::npos ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                    : CUPTI_CB_DOMAIN_DRIVER_API;
}

CUpti_CallbackId id_of(const std::string& function) {
  const std::vector<std::string>& all = state().functions;
  return std::find(all.begin(), all.end(), function) - all.begin();
}

void announce(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (state().enabled.count({domain, id}) != 0) state().callback(state().subscribers_state, domain, id, data);
}

}  // namespace

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc function, void* subscribers_state) {
  state().callback = function;
  state().subscribers_state = subscribers_state;
  const char* result = std::getenv("FAKE_CUPTI_RESULT");
  return static_cast<CUptiResult>(result != nullptr ? std::atoi(result) : 0);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  const std::vector<std::string>& all = state().functions;
  if (id >= all.size() || domain_of(all[id]) != domain) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = all[id].c_str();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (enable != 0) state().enabled.emplace(domain, id);
  return CUPTI_SUCCESS;
}

void fake_cupti::add_function(const std::string& name) {
  if (id_of(name) == state().functions.size()) state().functions.push_back(name);
}

void fake_cupti::announce_call(const std::string& name, CUpti_ApiCallbackSite site, CUcontext context,
                               const void* arguments, int result) {
  CUpti_CallbackData data{};
  data.callbackSite = site;
  data.context = context;
  data.functionName = name.c_str();
  data.functionParams = arguments;
  data.functionReturnValue = &result;
  announce(domain_of(name), id_of(name), &data);
}

void fake_cupti::announce_end_of(CUcontext context) {
  CUpti_ResourceData data{};
  data.context = context;
  announce(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &data);
}

void fake_cupti::announce_new(CUgraph graph, CUgraphNode node) {
  CUpti_GraphData made{};
  made.graph = graph;
  made.node = node;
  CUpti_ResourceData data{};
  data.resourceDescriptor = &made;
  announce(CUPTI_CB_DOMAIN_RESOURCE,
           node != nullptr ? CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED : CUPTI_CBID_RESOURCE_GRAPH_CREATED,
           &data);
}

// For fake_driver.cpp, which is not linked to this library.
extern "C" void fake_launch(CUresult result) {
  const std::array<void*, 8> arguments{};
  for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    fake_cupti::announce_call("cuLaunchKernel_ptsz", site, nullptr, arguments.data(), result);
  }
}
