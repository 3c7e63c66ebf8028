// The fake's driver functions, under the names that the library's table gives them.
#include <cstring>
#include <string_view>

#include "fake/graph_calls.hpp"

namespace fake {
namespace {

using cuconst_lib::batch_attributes;
using std::size_t;
constexpr CUresult ok = CUDA_SUCCESS;

thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult unsafe_call(const char* what) {
  if (capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return ok;
  for (const CUstream_st& each : now().streams) {
    if (each.capture != nullptr) return violation(std::string(what) + " during a capture");
  }
  return ok;
}

CUresult queue_copy(CUstream stream, void* to, const void* from, size_t size) {
  if (allocation_at(to, size) == nullptr) return violation("a write outside live memory");
  return fake::queue_copy(stream, copy_of(to, from, size));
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

// In a capture, an event without the external flag only joins branches, which the fake has none of.
CUresult submit_event(CUevent event, CUstream stream, unsigned is_external,
                      const std::function<void(CUstream)>& step) {
  CUstream real = real_stream(stream);
  if (!event->is_alive()) return violation("a dead event");
  if (real != nullptr && real->capture != nullptr) {
    if (is_external == 0) return ok;
    real->capture->suits_any = false;
  }
  return submit(stream, {CU_GRAPH_NODE_TYPE_EVENT_RECORD, step});
}

struct api : graph_api {
  static CUresult Init(unsigned) { return now().spec.devices == 0 ? CUDA_ERROR_NO_DEVICE : ok; }
  static CUresult GetErrorString(CUresult, const char** text) { return answer(text, "a fake error"); }
  static CUresult DeviceGetCount(int* count) { return answer(count, now().spec.devices); }
  static CUresult DeviceGetAttribute(int* value, int which, CUdevice) {
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return answer(value, 8);
    return answer(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 6
                         : now().spec.has_words                                ? 1
                                                                               : 0);
  }
  static CUresult DevicePrimaryCtxGetState(CUdevice device, unsigned*, int* active) {
    return answer(active, now().contexts.at(device).id != 0);
  }
  static CUresult DevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    return answer(context, start(device));
  }
  static CUresult DevicePrimaryCtxRelease(CUdevice) { return ok; }
  static CUresult CtxGetCurrent(CUcontext* context) { return answer(context, current()); }
  static CUresult CtxGetDevice(CUdevice* device) { return answer(device, current()->device); }
  static CUresult CtxGetId(CUcontext context, unsigned long long* id) {
    return context->id == 0 ? CUDA_ERROR_CONTEXT_IS_DESTROYED : answer(id, context->id);
  }
  static CUresult CtxPushCurrent(CUcontext context) {
    if (context->id == 0) return violation("a dead context is made current");
    return now().stacks[std::this_thread::get_id()].push_back(context), ok;
  }
  static CUresult CtxPopCurrent(CUcontext*) {
    return now().stacks[std::this_thread::get_id()].pop_back(), ok;
  }

  // The handle of a stream that was destroyed comes back, with a new number.
  static CUresult StreamCreate(CUstream* stream, unsigned flags) {
    ++now().resources;
    for (CUstream_st& each : now().streams) {
      if (each.born_in != 0 || !each.queue.empty() || each.is_blocking || flags != CU_STREAM_NON_BLOCKING)
        continue;
      static_cast<owned&>(each) = here();
      each.id = now().next_id++;
      return answer(stream, &each);
    }
    return answer(stream, new_stream(flags != CU_STREAM_NON_BLOCKING));
  }
  static CUresult StreamDestroy(CUstream stream) { return end_life(stream); }
  static CUresult StreamGetCtx(CUstream stream, CUcontext* context) {
    if (real_stream(stream) == nullptr) return CUDA_ERROR_INVALID_HANDLE;
    const bool refuses_green = now().spec.driver_version >= 12060 && now().spec.driver_version < 13000;
    return refuses_green && stream->context->parent != nullptr ? CUDA_ERROR_NOT_SUPPORTED
                                                               : answer(context, stream->context);
  }
  // For a green context's stream it names the primary context too.
  static CUresult StreamGetCtx_12050(CUstream stream, CUcontext* context, void** green) {
    if (real_stream(stream) == nullptr) return CUDA_ERROR_INVALID_HANDLE;
    answer(green, stream->context->parent != nullptr ? stream->context : nullptr);
    return answer(context, stream->context->family());
  }
  static CUresult CtxFromGreenCtx_12040(CUcontext* context, void* green) { return answer(context, green); }
  static CUresult StreamGetGreenCtx_12040(CUstream stream, void** green) {
    CUstream real = real_stream(stream);
    if (const CUresult status = end_capture_in_the_way(real)) return status;
    return answer(green, real->context->parent != nullptr ? real->context : nullptr);
  }
  static CUresult StreamGetId(CUstream stream, unsigned long long* id) {
    CUstream real = real_stream(stream);
    if (const CUresult status = end_capture_in_the_way(real)) return status;
    return real->capture != nullptr ? violation("a captured stream is asked its number")
                                    : answer(id, real->id);
  }
  static CUresult StreamSynchronize(CUstream stream) {
    if (const CUresult status = end_capture_in_the_way(real_stream(stream))) return status;
    if (real_stream(stream)->capture != nullptr) return violation("a captured stream is waited for");
    return finish(stream), unsafe_call("a wait");
  }
  static CUresult StreamGetFlags(CUstream stream, unsigned* flags) {
    CUstream real = real_stream(stream);
    if (real != nullptr && real->capture != nullptr) return violation("a captured stream is asked its flags");
    return real != nullptr ? answer(flags, real->is_blocking ? 0 : CU_STREAM_NON_BLOCKING)
                           : CUDA_ERROR_INVALID_HANDLE;
  }
  static CUresult LaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
    return launch(stream, [=] { function(data); }), ok;
  }
  static CUresult ThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
    return std::swap(*mode, capture_mode), ok;
  }

  static CUresult EventCreate(CUevent* event, unsigned) {
    return answer(event, &now().events.emplace_back(CUevent_st{here(), {}}));
  }
  static CUresult EventDestroy(CUevent event) { return event->born_in = 0, ok; }
  static CUresult EventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
    if (event->context->family() != real_stream(stream)->context->family())
      return violation("a foreign event");
    return submit_event(event, stream, flags, recording(event));
  }
  static CUresult EventQuery(CUevent event) {
    if (!event->is_alive()) return violation("a dead event");
    const mark& at = event->recorded;
    return unsafe_call("a query"),
           at.stream == nullptr || at.stream->done >= at.count ? ok : CUDA_ERROR_NOT_READY;
  }
  static CUresult StreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return submit_event(event, stream, flags, waiting_for(event));
  }

  static CUresult MemHostAlloc(void** memory, size_t size, unsigned) {
    ++now().resources;
    return unsafe_call("an allocation"), answer(memory, new_memory(size, CU_MEMORYTYPE_HOST));
  }
  static CUresult MemFreeHost(void* memory) {
    return wait_for_running_kernels(), end_life(allocation_at(memory, 1));
  }
  static CUresult MemAlloc(CUdeviceptr* address, size_t size) {
    ++now().resources;
    *address = reinterpret_cast<CUdeviceptr>(new_memory(size, CU_MEMORYTYPE_DEVICE));
    return unsafe_call("an allocation");
  }
  static CUresult MemFree(CUdeviceptr address) { return MemFreeHost(bytes_at(address)); }
  static CUresult MemFreeAsync(CUdeviceptr address, CUstream) {
    return unsafe_call("freeing"), end_life(allocation_at(bytes_at(address), 1));
  }
  static CUresult PointerGetAttributes(unsigned count, CUpointer_attribute* which, void** results,
                                       CUdeviceptr address) {
    const allocation* found = allocation_at(reinterpret_cast<void*>(address), 1);
    for (unsigned i = 0; i < count && found != nullptr; ++i) {
      auto* const wide = static_cast<unsigned long long*>(results[i]);
      if (which[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        answer(static_cast<unsigned*>(results[i]), found->type);
      if (which[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        answer(wide, reinterpret_cast<CUdeviceptr>(found->bytes.data()));
      if (which[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) answer(wide, found->size);
      if (which[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) answer(wide, address);
      if (which[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID) answer(wide, found->id);
      if (which[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
        answer(static_cast<CUcontext*>(results[i]), found->context);
    }
    return ok;
  }
  static CUresult MemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
    const allocation* found = allocation_at(bytes_at(address), 1);
    if (found == nullptr) return CUDA_ERROR_NOT_FOUND;
    return answer(size, found->size), answer(base, reinterpret_cast<CUdeviceptr>(found->bytes.data()));
  }

  static CUresult MemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return queue_copy(stream, bytes_at(to), reinterpret_cast<void*>(from), size);
  }
  static CUresult MemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
    return queue_copy(stream, bytes_at(to), from, size);
  }
  static CUresult MemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
    if (allocation_at(bytes_at(from), size) == nullptr) return violation("a read outside live memory");
    return fake::queue_copy(stream, copy_of(to, bytes_at(from), size));
  }
  static CUresult StreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* words,
                                   unsigned) {
    if (now().spec.refuses_words_and_batches) return CUDA_ERROR_NOT_SUPPORTED;
    if (count == 0 || count > 255 || !now().spec.has_words) return violation("a bad batch of words");
    for (unsigned i = 0; i < count; ++i) {
      const auto& word = words[i].writeValue;
      const size_t size = word.operation == CU_STREAM_MEM_OP_WRITE_VALUE_64 ? 8 : 4;
      if (word.address % size != 0 || word.flags != 0) return violation("a misaligned or unordered word");
      queue_value(stream, word.address, &word.value64, size);
    }
    return ok;
  }
  // Against its documentation, it reads a large source after it has returned, whatever it is told.
  static CUresult MemcpyBatchAsync_13000(void* targets, void* sources, size_t* sizes, size_t count,
                                         batch_attributes* attributes, size_t*, size_t, CUstream stream) {
    if (now().spec.refuses_words_and_batches) return CUDA_ERROR_NOT_SUPPORTED;
    if (stream == CU_STREAM_LEGACY || real_stream(stream)->capture != nullptr)
      return violation("a refused batch");
    for (size_t i = count; i-- > 0;) {  // a batch has no order
      const CUdeviceptr to = static_cast<CUdeviceptr*>(targets)[i];
      const std::byte* from = bytes_at(static_cast<CUdeviceptr*>(sources)[i]);
      if (attributes->source_order == batch_attributes::during_the_call && sizes[i] <= 65536) {
        queue_value(stream, to, from, sizes[i]);
      } else if (allocation_at(bytes_at(to), sizes[i]) == nullptr) {
        return violation("a write outside live memory");
      } else {
        enqueue_copy(real_stream(stream), copy_of(bytes_at(to), from, sizes[i]), false);
      }
    }
    return ok;
  }
  static CUresult MemcpyBatchAsync_12080(void* targets, void* sources, size_t* sizes, size_t count,
                                         batch_attributes* attributes, size_t* firsts, size_t kinds, size_t*,
                                         CUstream stream) {
    return MemcpyBatchAsync_13000(targets, sources, sizes, count, attributes, firsts, kinds, stream);
  }

  static CUresult ModuleLoadData(CUmodule* made, const void*) {
    wait_for_running_kernels();
    return ++now().resources, unsafe_call("loading a module"),
           answer(made, &now().instances.emplace_back(CUmod_st{here()}));
  }
  static CUresult ModuleUnload(CUmodule instance) {
    if (!instance->code.variables.empty()) return unload_loaded(instance);
    return unsafe_call("unloading a module"), end_life(instance);
  }
  static CUresult LibraryUnload(void* library) { return unload_loaded(static_cast<CUmodule>(library)); }
  static CUresult ModuleGetFunction(CUfunction* function, CUmodule instance, const char* name) {
    const bool is_scatter = std::string_view(name).rfind("cuconst_scatter", 0) == 0;
    return is_scatter ? answer(function, reinterpret_cast<CUfunction>(instance))
                      : find_finder(function, instance, name);
  }
  static CUresult ModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule instance, const char* name) {
    return find_global(address, size, instance, name);
  }
  static CUresult LibraryGetModule(CUmodule* instance, void* library) {
    const bool has_code = static_cast<CUmodule>(library)->code.without_code_on != current()->device;
    return unsafe_call("loading a module"),
           has_code ? answer(instance, library) : CUDA_ERROR_NO_BINARY_FOR_GPU;
  }
  // The scatter kernel, or a finder.
  static CUresult LaunchKernel(CUfunction function, unsigned targets, unsigned, unsigned, unsigned, unsigned,
                               unsigned, unsigned, CUstream stream, void** arguments, void**) {
    if (!reinterpret_cast<CUmodule>(function)->is_alive()) return violation("a dead kernel");
    if (reinterpret_cast<CUmodule>(function)->found != nullptr)
      return run_finder(reinterpret_cast<CUmodule>(function), stream, arguments);
    const auto block = *static_cast<const cuconst_lib::scatter_block*>(arguments[0]);
    const auto step = [=](CUstream real) {
      for (unsigned i = 0; i < targets; ++i) {
        const void* const source = block.source != 0 ? bytes_at(block.source) : block.value;
        if (allocation_at(bytes_at(block.targets[i]), block.size) == nullptr)
          violation("a write outside live memory");
        enqueue_copy(real, copy_of(bytes_at(block.targets[i]), source, block.size), true);
      }
    };
    CUgraphNode_st node{CU_GRAPH_NODE_TYPE_KERNEL, step};
    node.function = function;
    node.blocks = targets;
    node.parameter.assign(reinterpret_cast<const std::byte*>(&block), block.value);
    return submit(stream, node);
  }
};

// The library goes on regardless if one of these fails, so failing them tests nothing.
bool can_fail(std::string_view name) {
  for (const char* part : {"Destroy", "Free", "Unload", "Pop", "Exchange", "ObjectRelease", "ErrorString",
                           "AddressRange", "GetFlags"}) {
    if (name.find(part) != name.npos) return false;
  }
  return true;
}

template <class Name, auto function>
struct counted;

template <class Name, class... Arguments, CUresult (*function)(Arguments...)>
struct counted<Name, function> {
  static CUresult call(Arguments... arguments) {
    const lock held;
    ++now().calls[Name::text()];
    if (now().refusal != ok) return now().refusal;
    if (now().until_failure > 0 && can_fail(Name::text()) && --now().until_failure == 0)
      return CUDA_ERROR_UNKNOWN;
    return function(arguments...);
  }
};

}  // namespace

void* driver_function(const char* wanted, int wanted_version) {
#define FAKE_OFFER(member, name, version)                                    \
  struct name_of_##member {                                                  \
    static const char* text() { return "cu" #name; }                         \
  };                                                                         \
  if (std::string_view(wanted) == "cu" #name && wanted_version == (version)) \
    return reinterpret_cast<void*>(&counted<name_of_##member, api::member>::call);
#define FAKE_NEEDED(name, version, ...) FAKE_OFFER(name, name, version)
#define FAKE_NEWER(name, version, ...) FAKE_OFFER(name##_##version, name, version)
  CUCONST_DRIVER_FUNCTIONS(FAKE_NEEDED)
  CUCONST_NEWER_DRIVER_FUNCTIONS(FAKE_NEWER)
  return nullptr;
}

}  // namespace fake

#pragma GCC visibility push(default)

extern "C" CUresult cuDriverGetVersion(int* version) {
  return fake::lock(), fake::answer(version, fake::now().spec.driver_version);
}

// CUDA 11's header lacks both the function and this type.
#if CUDA_VERSION < 12000
enum CUdriverProcAddressQueryResult {};
#endif

extern "C" CUresult cuGetProcAddress_v2(const char* wanted, void** function, int wanted_version, cuuint64_t,
                                        CUdriverProcAddressQueryResult*) {
  *function = fake::driver_function(wanted, wanted_version);
  return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

// What programs call by name.
extern "C" CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return fake::lock(), fake::api::MemcpyHtoDAsync(to, from, size, stream);
}
extern "C" CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  return fake::queue_fill(stream, {to, 0, value, 1, size, 1});
}

#pragma GCC visibility pop
