// The driver's side of the stand-in for CUPTI: what makes the callbacks happen.
#pragma once

#include <cupti_callbacks.h>

#include <string>

namespace fake_cupti {

// Makes a function known by CUPTI's name for it. Call it before anyone subscribes.
void add_function(const std::string& name);

// Each of these calls the subscriber, if it has asked for that.
void announce_call(const std::string& name, CUpti_ApiCallbackSite site, CUcontext context,
                   const void* arguments, int result);
void announce_end_of(CUcontext context);
// Of the graph itself if `node` is null.
void announce_new(CUgraph graph, CUgraphNode node);

}  // namespace fake_cupti
