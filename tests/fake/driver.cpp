// The fake's driver functions, under the names that the library's table gives them.
#include "transfer/driver.hpp"

#include <cstring>
#include <string_view>

#include "fake/state.hpp"
#include "transfer/scatter.hpp"

namespace fake {
namespace {

using cuconst::transfer::copy_attributes;
using std::size_t;
constexpr CUresult ok = CUDA_SUCCESS;

thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

std::byte* bytes_at(CUdeviceptr address) { return reinterpret_cast<std::byte*>(address); }

template <class T, class Value>
CUresult answer(T* result, Value value) {
  if (result != nullptr) *result = static_cast<T>(value);
  return ok;
}

CUresult unsafe_call(const char* what) {
  for (const CUstream_st& each : now().streams) {
    if (each.capture != nullptr && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED) {
      return violation(std::string(what) + " during a capture");
    }
  }
  return ok;
}

// Pageable memory is read when the copy is queued, and any other when it runs.
CUresult queue_copy(CUstream stream, void* to, const void* from, size_t size) {
  if (allocation_at(to, size) == nullptr) return violation("a write outside live memory");
  return submit(stream, [=](CUstream real) {
    const auto* first = static_cast<const std::byte*>(from);
    std::vector<std::byte> taken;
    if (allocation_at(from, size) == nullptr) taken.assign(first, first + size);
    enqueue(real, {[=] { std::memmove(to, taken.empty() ? from : taken.data(), size); }, {}});
  });
}

CUresult queue_value(CUstream stream, CUdeviceptr to, const void* value, size_t size) {
  if (allocation_at(bytes_at(to), size) == nullptr) return violation("a write outside live memory");
  const std::string kept(static_cast<const char*>(value), size);
  return launch(stream, [=] { std::memcpy(bytes_at(to), kept.data(), size); }), ok;
}

CUresult end_life(owned* resource) {
  if (resource == nullptr || !resource->is_alive()) return violation("a dead resource is freed");
  resource->born_in = 0;
  return --now().resources, ok;
}

struct api {
  static CUresult init(unsigned) { return now().spec.devices == 0 ? CUDA_ERROR_NO_DEVICE : ok; }
  static CUresult error_text(CUresult, const char** text) { return answer(text, "a fake error"); }
  static CUresult device_count(int* count) { return answer(count, now().spec.devices); }
  static CUresult device_attribute(int* value, CUdevice_attribute which, CUdevice) {
    if (which == CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS)
      return answer(value, now().spec.has_words);
    return answer(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 : 6);
  }
  static CUresult primary_state(CUdevice device, unsigned*, int* active) {
    return answer(active, now().contexts.at(device).id != 0);
  }
  static CUresult primary_retain(CUcontext* context, CUdevice device) {
    return answer(context, start(device));
  }
  static CUresult primary_release(CUdevice) { return ok; }
  static CUresult current_context(CUcontext* context) { return answer(context, current()); }
  static CUresult current_device(CUdevice* device) { return answer(device, current()->device); }
  static CUresult context_id(CUcontext context, unsigned long long* id) {
    return context->id == 0 ? CUDA_ERROR_CONTEXT_IS_DESTROYED : answer(id, context->id);
  }
  static CUresult push_context(CUcontext context) {
    if (context->id == 0) return violation("a dead context is made current");
    return now().stacks[std::this_thread::get_id()].push_back(context), ok;
  }
  static CUresult pop_context(CUcontext*) { return now().stacks[std::this_thread::get_id()].pop_back(), ok; }

  static CUresult wait_for_context() { return finish_all(), unsafe_call("a wait"); }
  static CUresult record_context(CUcontext context, CUevent event) {
    CUstream joined = new_stream();
    for (CUstream_st& each : now().streams) {
      if (each.capture != nullptr) return violation("a context is recorded during a capture");
      if (each.context == context && &each != joined) enqueue(joined, {nullptr, each.tail()});
    }
    return event->recorded = joined->tail(), ok;
  }

  static CUresult create_stream(CUstream* stream, unsigned) {
    return ++now().resources, answer(stream, new_stream());
  }
  static CUresult destroy_stream(CUstream stream) { return end_life(stream); }
  static CUresult stream_context(CUstream stream, CUcontext* context) {
    return real_stream(stream) != nullptr ? answer(context, stream->context) : CUDA_ERROR_INVALID_HANDLE;
  }
  static CUresult stream_id(CUstream stream, unsigned long long* id) {
    CUstream real = real_stream(stream);
    return real->capture != nullptr ? violation("a captured stream is asked its number")
                                    : answer(id, real->id);
  }
  static CUresult wait_for_stream(CUstream stream) {
    if (real_stream(stream)->capture != nullptr) return violation("a captured stream is waited for");
    return finish(stream), unsafe_call("a wait");
  }
  static CUresult capture_info(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                               const CUgraphNode**, size_t*) {
    CUstream real = real_stream(stream);
    if (real == nullptr) return CUDA_ERROR_INVALID_HANDLE;
    *graph = real->capture;
    *id = reinterpret_cast<cuuint64_t>(*graph);
    return answer(status,
                  *graph != nullptr ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
  }
  static CUresult exchange_capture_mode(CUstreamCaptureMode* mode) {
    return std::swap(*mode, capture_mode), ok;
  }

  static CUresult create_event(CUevent* event, unsigned) {
    return answer(event, &now().events.emplace_back(CUevent_st{here(), {}}));
  }
  static CUresult record_event(CUevent event, CUstream stream, unsigned) {
    if (!event->is_alive() || event->context != real_stream(stream)->context)
      return violation("a foreign event");
    return submit(stream, [event](CUstream real) { enqueue(real, {}), event->recorded = real->tail(); });
  }
  static CUresult query_event(CUevent event) {
    if (!event->is_alive()) return violation("a dead event");
    const mark& at = event->recorded;
    return unsafe_call("a query"),
           at.stream == nullptr || at.stream->done >= at.count ? ok : CUDA_ERROR_NOT_READY;
  }
  static CUresult wait_for_event(CUstream stream, CUevent event, unsigned) {
    if (!event->is_alive()) return violation("a dead event");
    return submit(stream, [event](CUstream real) { enqueue(real, {nullptr, event->recorded}); });
  }

  static CUresult allocate_pinned(void** memory, size_t size, unsigned) {
    ++now().resources;
    return unsafe_call("an allocation"), answer(memory, new_memory(size, CU_MEMORYTYPE_HOST));
  }
  static CUresult free_pinned(void* memory) { return end_life(allocation_at(memory, 1)); }
  static CUresult allocate(CUdeviceptr* address, size_t size) {
    ++now().resources;
    *address = reinterpret_cast<CUdeviceptr>(new_memory(size, CU_MEMORYTYPE_DEVICE));
    return unsafe_call("an allocation");
  }
  static CUresult free(CUdeviceptr address) { return free_pinned(bytes_at(address)); }
  static CUresult pointer_attributes(unsigned, CUpointer_attribute* which, void** results,
                                     CUdeviceptr address) {
    const allocation* found = allocation_at(bytes_at(address), 1);
    if (*which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
      return answer(static_cast<unsigned*>(*results),
                    found != nullptr ? static_cast<unsigned>(found->type) : 0U);
    }
    return answer(static_cast<unsigned long long*>(*results), found != nullptr ? found->id : 0);
  }
  static CUresult allocation_of(CUdeviceptr* base, size_t*, CUdeviceptr address) {
    return answer(base, reinterpret_cast<CUdeviceptr>(allocation_at(bytes_at(address), 1)->bytes.data()));
  }

  static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    if (allocation_at(bytes_at(from), size) == nullptr) return violation("a read outside live memory");
    return queue_copy(stream, bytes_at(to), bytes_at(from), size);
  }
  static CUresult upload(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
    return queue_copy(stream, bytes_at(to), from, size);
  }
  static CUresult download(void* to, CUdeviceptr from, size_t size, CUstream stream) {
    if (allocation_at(bytes_at(from), size) == nullptr) return violation("a read outside live memory");
    fake::launch(stream, [=] { std::memcpy(to, bytes_at(from), size); });
    if (allocation_at(to, size) == nullptr) finish(stream);
    return ok;
  }
  static CUresult write_words(CUstream stream, unsigned count, CUstreamBatchMemOpParams* words, unsigned) {
    if (now().spec.refuses_words_and_batches) return CUDA_ERROR_NOT_SUPPORTED;
    if (count == 0 || count > 255 || !now().spec.has_words) return violation("a bad batch of words");
    for (unsigned i = 0; i < count; ++i) {
      const auto& word = words[i].writeValue;
      const size_t size = word.operation == CU_STREAM_MEM_OP_WRITE_VALUE_64 ? 8 : 4;
      if (word.address % size != 0) return violation("a misaligned word");
      queue_value(stream, word.address, &word.value64, size);
    }
    return ok;
  }
  static CUresult copy_batch_13(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                                copy_attributes* attributes, size_t*, size_t, CUstream stream) {
    if (now().spec.refuses_words_and_batches) return CUDA_ERROR_NOT_SUPPORTED;
    if (stream == CU_STREAM_LEGACY || real_stream(stream)->capture != nullptr)
      return violation("a refused batch");
    for (size_t i = count; i-- > 0;) {  // a batch has no order
      if (attributes->source_order == copy_attributes::during_the_call) {
        queue_value(stream, to[i], bytes_at(from[i]), sizes[i]);
      } else {
        copy(to[i], from[i], sizes[i], stream);
      }
    }
    return ok;
  }
  static CUresult copy_batch_12(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                                copy_attributes* attributes, size_t* firsts, size_t kinds, size_t*,
                                CUstream stream) {
    return copy_batch_13(to, from, sizes, count, attributes, firsts, kinds, stream);
  }

  static CUresult create_user_object(CUuserObject* object, void* data, CUhostFn destroy, unsigned, unsigned) {
    return ++now().resources, answer(object, new CUuserObject_st{data, destroy});
  }
  static CUresult release_user_object(CUuserObject object, unsigned) {
    object->destroy(object->data);
    delete object;
    return --now().resources, ok;
  }
  static CUresult give_to_graph(CUgraph graph, CUuserObject object, unsigned, unsigned) {
    return graph->objects.push_back(object), ok;
  }

  static CUresult load_module(CUmodule* made, const void* code) {
    const auto* known = static_cast<const module*>(code);
    ++now().resources;
    return answer(made, &now().instances.emplace_back(
                            CUmod_st{here(), now().modules.count(known) != 0 ? known : nullptr}));
  }
  static CUresult unload_module(CUmodule instance) { return end_life(instance); }
  static CUresult module_function(CUfunction* function, CUmodule instance, const char*) {
    return answer(function, reinterpret_cast<CUfunction>(instance));
  }
  static CUresult module_variable(CUdeviceptr* address, size_t*, CUmodule instance, const char* name) {
    for (const variable& each : instance->of->variables) {
      if (each.name != name) continue;
      std::byte* fresh = new_memory(each.initial.size(), CU_MEMORYTYPE_DEVICE);
      std::memcpy(fresh, each.initial.data(), each.initial.size());
      return answer(address, reinterpret_cast<CUdeviceptr>(fresh));
    }
    return CUDA_ERROR_NOT_FOUND;
  }
  static CUresult launch(CUfunction function, unsigned targets, unsigned, unsigned, unsigned, unsigned,
                         unsigned, unsigned, CUstream stream, void** arguments, void**) {
    if (!reinterpret_cast<CUmodule>(function)->is_alive()) return violation("a dead kernel");
    const auto& block = *static_cast<const cuconst::transfer::scatter_block*>(arguments[0]);
    for (unsigned i = 0; i < targets; ++i) {
      block.source != 0 ? copy(block.targets[i], block.source, block.size, stream)
                        : queue_value(stream, block.targets[i], block.value, block.size);
    }
    return ok;
  }
};

// The library goes on regardless if one of these fails, so failing them tests nothing.
bool can_fail(std::string_view name) {
  for (const char* part :
       {"Destroy", "Free", "Unload", "Pop", "Exchange", "ObjectRelease", "ErrorString", "AddressRange"}) {
    if (name.find(part) != name.npos) return false;
  }
  return true;
}

template <class Name, auto function>
struct counted;

template <class Name, class... Arguments, CUresult (*function)(Arguments...)>
struct counted<Name, function> {
  static CUresult call(Arguments... arguments) {
    const auto held = lock();
    ++now().calls[Name::text()];
    if (now().until_failure > 0 && can_fail(Name::text()) && --now().until_failure == 0)
      return CUDA_ERROR_UNKNOWN;
    return function(arguments...);
  }
};

}  // namespace
}  // namespace fake

using cuconst::transfer::copy_attributes;

#pragma GCC visibility push(default)

extern "C" CUresult cuDriverGetVersion(int* version) {
  return fake::lock(), fake::answer(version, fake::now().spec.driver_version);
}

extern "C" CUresult cuGetProcAddress_v2(const char* wanted, void** function, int wanted_version, cuuint64_t,
                                        CUdriverProcAddressQueryResult*) {
#define FAKE_OFFER(member, name, version, ...)                                                      \
  struct name_of_##member {                                                                         \
    static const char* text() { return #name; }                                                     \
  };                                                                                                \
  if (std::string_view(wanted) == #name && wanted_version == (version)) {                           \
    *function = reinterpret_cast<void*>(&fake::counted<name_of_##member, fake::api::member>::call); \
    return CUDA_SUCCESS;                                                                            \
  }
  CUCONST_DRIVER_FUNCTIONS(FAKE_OFFER)
  CUCONST_OPTIONAL_DRIVER_FUNCTIONS(FAKE_OFFER)
  return CUDA_ERROR_NOT_FOUND;
}

#pragma GCC visibility pop
