// Writes a program's CUDA calls to the file that CUCONST_TRACE names. The driver loads it as it does the
// observer, through CUDA_INJECTION64_PATH. It is for programs of one thread.
#include <cupti_callbacks.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

#include "tool/observer/api_call.hpp"
#include "tool/observer/cupti_search.hpp"
#include "trace.hpp"

namespace cuconst::tool::trace {
namespace {

constexpr CUpti_CallbackId callback_id_limit = 2048;

std::string in_hexadecimal(const char* format, std::uint64_t number) {
  char text[24];
  std::snprintf(text, sizeof text, format, number);
  return text;
}

std::string address_text(std::uint64_t address) { return in_hexadecimal("0x%lx", address); }

// These belong to nvcc's generated code, or say nothing about the program, so the player does without them.
bool is_left_out(const std::string& function) {
  const std::string name = plain_name(function);
  return starts_with(name, "__cuda") || name == "cudaGetErrorName" || starts_with(name, "cuGetProcAddress");
}

class recorder {
 public:
  explicit recorder(const char* path) : file_(path) {}

  void on_call(const std::string& function, const CUpti_CallbackData& data) {
    const bool runtime = is_runtime_function(function);
    if (data.callbackSite == CUPTI_API_ENTER) {
      if (runtime) ++runtime_depth_;
      has_new_node_ = false;
      return;
    }
    const int result =
        data.functionReturnValue != nullptr ? *static_cast<const int*>(data.functionReturnValue) : 0;
    if (runtime) {
      runtime_depth_ = std::max(runtime_depth_ - 1, 0);
      if (runtime_depth_ != 0) return;
      file_ << line_for(function, data, result) << '\n' << inner_lines_ << std::flush;
      inner_lines_.clear();
    } else if (result != 0 || signature_of(function) != nullptr ||
               observer::handler_for(function) != nullptr) {
      if (data.context != context_) add_line("context " + handle_text(context_ = data.context));
      add_line(line_for(function, data, result));
    }
  }

  void on_end_of(CUcontext context) { add_line("end-of-context " + handle_text(context)); }

  void on_new_graph(const CUpti_GraphData& made) { add_line("new-graph " + handle_text(made.graph)); }

  void on_new_node(const CUpti_GraphData& made) {
    const std::string graph = handle_text(made.graph);
    add_line("new-node " + graph + " " + handle_text(made.node));
    has_new_node_ = true;
  }

  std::map<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>, std::string> functions;

 private:
  void add_line(const std::string& line) {
    if (runtime_depth_ != 0) {
      inner_lines_ += "  " + line + "\n";
    } else {
      file_ << line << std::endl;
    }
  }

  std::string line_for(const std::string& function, const CUpti_CallbackData& data, int result) {
    std::string line = function;
    const std::vector<parameter>* signature = signature_of(function);
    if (signature != nullptr && (data.functionParams != nullptr || signature->empty())) {
      const std::vector<std::uint64_t> values = values_of(*signature, data.functionParams);
      for (std::size_t at = 0; at < values.size(); ++at) {
        const auto size =
            std::find(signature->begin() + std::ptrdiff_t(at), signature->end(), parameter::size);
        const std::uint64_t length = size != signature->end() ? values[size - signature->begin()] : 0;
        line += " " + text_of((*signature)[at], values[at], length, result == 0);
      }
    } else if (observer::handler_for(function) != nullptr) {
      line += " ?";  // the observer would read arguments that the trace lacks, so the player refuses this
    }
    return line + " = " + std::to_string(result);
  }

  static std::vector<std::uint64_t> values_of(const std::vector<parameter>& signature, const void* packed) {
    const std::vector<std::size_t> offsets = offsets_of(signature);
    std::vector<std::uint64_t> values(signature.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::size_t size = signature[at] == parameter::integer ? 4 : 8;
      std::memcpy(&values[at], static_cast<const char*>(packed) + offsets[at], size);
    }
    return values;
  }

  std::string text_of(parameter kind, std::uint64_t value, std::uint64_t length, bool succeeded) {
    const auto* stored = succeeded ? reinterpret_cast<const std::uint64_t*>(value) : nullptr;
    switch (kind) {
      case parameter::integer:
      case parameter::size:
        return std::to_string(value);
      case parameter::address:
        return address_text(value);
      case parameter::handle:
        return handle_text(reinterpret_cast<const void*>(value));
      case parameter::new_size:
        return stored != nullptr ? std::to_string(*stored) : "-";
      case parameter::new_address:
        return stored != nullptr ? address_text(*stored) : "-";
      case parameter::new_handle:
        return stored != nullptr ? handle_text(reinterpret_cast<const void*>(*stored)) : "-";
      case parameter::device_name:
        return reinterpret_cast<const char*>(value);
      case parameter::module:
        return module_label(reinterpret_cast<const void*>(value));
      case parameter::source:
        return memory_text(value, length, length > longest_recorded_source || has_new_node_);
      case parameter::destination:
        return succeeded ? memory_text(value, length, false) : "-";
      default:
        return "-";
    }
  }

  std::string handle_text(const void* handle) {
    constexpr std::uint64_t last_default_stream = 2;
    const auto value = reinterpret_cast<std::uint64_t>(handle);
    if (value <= last_default_stream) return std::to_string(value);
    return "#" + std::to_string(handles_.try_emplace(handle, handles_.size() + 1).first->second);
  }

  std::string memory_text(std::uint64_t start, std::uint64_t length, bool abridged) {
    const char* content = memory_.read(start, length, observer::host_memory::moment::now);
    if (content == nullptr) return address_text(start);
    if (abridged) return "[...]";
    std::string text;
    for (const unsigned char byte : std::string_view(content, length)) text += in_hexadecimal("%02lx", byte);
    return "[" + text + "]";
  }

  std::ofstream file_;
  std::string inner_lines_;  // of the runtime call that has not returned yet
  int runtime_depth_ = 0;
  bool has_new_node_ = false;
  CUcontext context_ = nullptr;
  std::map<const void*, std::size_t> handles_;
  observer::host_memory memory_;
};

void CUPTIAPI on_callback(void* state, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  recorder& writer = *static_cast<recorder*>(state);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
    const auto* graph = static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) writer.on_end_of(resource.context);
    if (id == CUPTI_CBID_RESOURCE_GRAPH_CREATED) writer.on_new_graph(*graph);
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) writer.on_new_node(*graph);
  } else {
    writer.on_call(writer.functions.at({domain, id}), *static_cast<const CUpti_CallbackData*>(data));
  }
}

#define CUCONST_FIND(library, function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

bool subscribe(recorder& writer, void* cupti) {
  CUpti_SubscriberHandle subscriber = nullptr;
  if (CUCONST_FIND(cupti, cuptiSubscribe)(&subscriber, on_callback, &writer) != CUPTI_SUCCESS) return false;
  const auto enable = CUCONST_FIND(cupti, cuptiEnableCallback);
  const auto name_of = CUCONST_FIND(cupti, cuptiGetCallbackName);
  for (const auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
    for (CUpti_CallbackId id = 1; id < callback_id_limit; ++id) {
      const char* name = nullptr;
      if (name_of(domain, id, &name) != CUPTI_SUCCESS || name == nullptr || is_left_out(name)) continue;
      writer.functions[{domain, id}] = name;
      enable(1, subscriber, domain, id);
    }
  }
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_GRAPH_CREATED,
                        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED}) {
    enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  return true;
}

}  // namespace
}  // namespace cuconst::tool::trace

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using namespace cuconst::tool;
  // Never destroyed, because CUDA calls go on while the process exits.
  auto& writer = *new trace::recorder(std::getenv("CUCONST_TRACE"));
  for (const std::string& path : observer::cupti_candidates(observer::loaded_libraries(), "")) {
    void* cupti = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (cupti != nullptr && trace::subscribe(writer, cupti)) return 1;
  }
  std::fputs("the trace recorder found no CUPTI that works\n", stderr);
  std::abort();
}
