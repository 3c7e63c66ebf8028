// gpu.hpp on HIP's runtime, from version 5.2. It has less than NVIDIA's driver, and this file makes up for
// that:
//
//   HIP has no                    so
//   contexts                      a device stands for one, and a *witness* tells when it has been reset
//   numbers for streams           a handle stands for one, and may come back for another stream
//   word of a graph's end         a captured value stays until the device is reset
//   flag for a replayed event     its node is added to the graph by hand
//   event apart from its stream   each is recorded on a *relay*, a stream that only waits for the real one
//   handle for the legacy stream  null is passed, so this file must keep the calls' legacy meaning
#undef HIP_API_PER_THREAD_DEFAULT_STREAM
#include <hip/hip_runtime_api.h>

#ifdef __HIP_STREAM_PER_THREAD
#error "cuconst: compile this one file without -fgpu-default-stream=per-thread, and the others as before"
#endif
#if HIP_VERSION < 50200000
#error "cuconst needs HIP 5.2 or later"
#endif

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "gpu.hpp"

// The library's own calls must not come back to it through the linker's wrappers.
#if CUCONST_DETAIL_IS_AMD
extern "C" decltype(hipMemcpyAsync) __real_hipMemcpyAsync;
extern "C" decltype(hipModuleLaunchKernel) cuconst_real_launch __asm__("__real_hipModuleLaunchKernel");
#else
#define __real_hipMemcpyAsync hipMemcpyAsync
#define cuconst_real_launch hipModuleLaunchKernel
#endif

namespace CUCONST_LIB {
namespace {

static_assert(int{code::exiting} == hipErrorDeinitialized && int{code::no_code} == hipErrorNoBinaryForGpu &&
              int{code::invalid_symbol} == hipErrorInvalidSymbol &&
              int{code::invalid_direction} == hipErrorInvalidMemcpyDirection &&
              int{code::illegal_state} == hipErrorIllegalState &&
              int{code::capture_is_elsewhere} == hipErrorStreamCaptureImplicit);
static_assert(int{host_to_device} == hipMemcpyHostToDevice && int{either_way} == hipMemcpyDefault);

hipStream_t raw(stream_handle stream) {
  return stream == legacy_stream() ? nullptr : static_cast<hipStream_t>(stream);
}

// A handle is never null, and is aligned as a pointer would be.
context_handle handle_of(int device) { return reinterpret_cast<context_handle>((address{1} + device) * 8); }
int device_of(context_handle context) { return static_cast<int>(number(context) / 8 - 1); }

void check(hipError_t status, const std::string_view action) {
  if (status == hipSuccess) return;
  fail_because("HIP could not " + std::string(action) + ": " + hipGetErrorString(status) + " (error " +
                   std::to_string(status) + ")",
               status);
}

// Makes a call for which an error is an answer, and so must not show in the program's hipGetLastError.
template <class Call>
hipError_t ask_quietly(Call call) {
  const bool had_error = hipPeekAtLastError() != hipSuccess;
  const hipError_t status = call();
  if (status != hipSuccess && !had_error) static_cast<void>(hipGetLastError());
  return status;
}

// While any thread captures a graph, allocating, waiting and querying an event are forbidden. This allows
// them for a scope.
class relaxed_capture {
 public:
  relaxed_capture() { exchange(); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { exchange(); }

 private:
  void exchange() { static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode_)); }
  hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
};

void* device_memory(std::size_t size) {
  const relaxed_capture allowed;
  void* memory = nullptr;
  check(hipMalloc(&memory, size), "allocate device memory");
  return memory;
}

// It is never reused, and is 0 once the memory has been freed.
std::uint64_t allocation_number(const void* pointer) {
  std::uint64_t id = 0;  // HIP may fill only its low half, and counts from 0
  const auto at = (hipDeviceptr_t)pointer;
  const hipError_t status =
      ask_quietly([&] { return hipPointerGetAttribute(&id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, at); });
  if (status == hipErrorInvalidValue) return 0;
  check(status, "examine device memory");
  return id + 1;
}

struct relay {
  hipStream_t stream = nullptr;
  hipEvent_t event = nullptr;
  std::uint64_t follows = 0;  // the id of the stream that it last waited for
};

// The time between two resets of a device. A reset frees all its memory, and with it the witness.
struct device_life {
  void* witness = nullptr;
  std::uint64_t witness_number = 0;
  std::uint64_t id = 0;
  unique_ptr<device_life> earlier;  // other threads may still be looking at it

  std::mutex mutex;
  vector<relay> relays;
  std::vector<event_handle> idle_events;  // for waiting without hipStreamSynchronize
  // What is left of the block from which graphs' values are cut.
  address spare = 0;
  std::size_t spare_size = 0;
};

class hip final : public gpu {
 public:
  hip() {
    const hipError_t status = ask_quietly([&] { return hipGetDeviceCount(&devices_); });
    // With no driver, HIP 5 calls the device invalid.
    if (status != hipErrorNoDevice && status != hipErrorInvalidDevice) check(status, "count the devices");
    if (status != hipSuccess || devices_ == 0)
      fail_because("HIP finds no device; check rocminfo and HIP_VISIBLE_DEVICES", code::no_device);
    int version = 0;
    check(hipRuntimeGetVersion(&version), "tell its version");
    does_waiting_end_captures_ = version >= 50600000 && version < 60100000;
    lives_.reset(new std::atomic<device_life*>[devices_]());
  }

  ~hip() override {
    for (int device = 0; device < devices_; ++device) delete lives_[device].load();
  }

  int device_count() override { return devices_; }
  context_handle start(int device) override { return handle_of(device); }

  context_handle current() override {
    int device = 0;
    check(hipGetDevice(&device), "name the current device");
    return handle_of(device);
  }

  context_handle context_of(stream_handle stream) override {
    const int device = hipGetStreamDeviceId(raw(stream));
    if (device < 0) check(hipErrorInvalidHandle, "find the stream's device");
    return handle_of(device);
  }

  context_handle enter(context_handle context) override {
    context_handle before = current();
    check(hipSetDevice(device_of(context)), "switch to the device");
    return before;
  }

  void leave(context_handle before) noexcept override { static_cast<void>(hipSetDevice(device_of(before))); }

  // Even a stream of the user's does not show that there was no reset, since it may be younger than one.
  std::uint64_t context_id(context_handle context, bool) override {
    std::atomic<device_life*>& latest = lives_[device_of(context)];
    device_life* known = latest;
    if (known != nullptr && allocation_number(known->witness) == known->witness_number) return known->id;

    unique_ptr made(new device_life());
    made->witness = device_memory(1);
    try {
      made->witness_number = allocation_number(made->witness);
      if (made->witness_number == 0) check(hipErrorNotSupported, "identify an allocation");
    } catch (const failure&) {
      static_cast<void>(hipFree(made->witness));
      throw;
    }
    made->id = ++lives_begun_;
    if (!latest.compare_exchange_strong(known, made.get())) return known->id;  // another thread was faster
    made->earlier.reset(known);
    return made.release()->id;
  }

  context_facts describe(context_handle context) override {
    context_facts facts;
    facts.device = device_of(context);
    facts.is_primary = true;
    facts.uploads_wait = true;
    hipDeviceProp_t card{};
    check(hipGetDeviceProperties(&card, facts.device), "examine the device");
    facts.architecture = std::string("--offload-arch=") + card.gcnArchName;
    return facts;
  }

  located locate(cuconst_locate ask, const void* placeholder, const std::string& unit,
                 site& result) override {
    const relaxed_capture allowed;
    void* start = nullptr;
    const auto status = static_cast<hipError_t>(ask(placeholder, &start));
    if (status == hipErrorNoBinaryForGpu || status == hipErrorInvalidKernelFile)
      return located::no_code_for_card;
    if (status == hipErrorInvalidSymbol) return located::unknown_symbol;
    if (status == hipErrorDeinitialized) return located::too_late;
    check(status, "find its copy in " + unit);
    // HIP takes each variable for an allocation of its own, so no transfer may run on into a neighbour.
    result = {reinterpret_cast<address>(start), 0, UINTPTR_MAX};
    return located::found;
  }

  module_variable variable_in(void* module, const std::string& name) override {
    const relaxed_capture allowed;
    hipDeviceptr_t start{};
    std::size_t size = 0;
    const hipError_t status = ask_quietly(
        [&] { return hipModuleGetGlobal(&start, &size, static_cast<hipModule_t>(module), name.c_str()); });
    if (status == hipErrorNotFound) return {};
    check(status, "look into the module");
    return variable_at((address)start, size);
  }

  void* kernel_in(void* module, const std::string& name) override {
    hipFunction_t kernel = nullptr;
    const hipError_t status = ask_quietly(
        [&] { return hipModuleGetFunction(&kernel, static_cast<hipModule_t>(module), name.c_str()); });
    if (status != hipErrorNotFound) check(status, "look into the module");
    return status == hipSuccess ? kernel : nullptr;
  }

  void launch(void* kernel, void* pinned, stream_handle stream) override {
    void* arguments[] = {&pinned};
    check(cuconst_real_launch(static_cast<hipFunction_t>(kernel), 1, 1, 1, 1, 1, 1, 0, raw(stream), arguments,
                              nullptr),
          "ask the module for a variable");
  }

  module_variable variable_at(address start, std::size_t size) override {
    hipPointerAttribute_t found{};
    const hipError_t status =
        ask_quietly([&] { return hipPointerGetAttributes(&found, reinterpret_cast<void*>(start)); });
    const bool is_known = status == hipSuccess && found.device >= 0 && found.device < devices_;
    return {{start, 0, UINTPTR_MAX}, size, is_known ? handle_of(found.device) : nullptr};
  }

  memory_facts describe_memory(const void* pointer) override {
    hipPointerAttribute_t found{};
    const hipError_t status = ask_quietly([&] { return hipPointerGetAttributes(&found, pointer); });
    if (status == hipErrorInvalidValue) return {};
    check(status, "examine a pointer");
#if HIP_VERSION_MAJOR >= 6
    if (found.type == hipMemoryTypeUnregistered) return {};
    return {found.type == hipMemoryTypeHost ? memory_kind::pinned : memory_kind::device};
#else
    const bool is_pinned = found.memoryType == hipMemoryTypeHost && found.isManaged == 0;
    return {is_pinned ? memory_kind::pinned : memory_kind::device};
#endif
  }

  std::byte* allocate_pinned(std::size_t size) override {
    const relaxed_capture allowed;
    void* memory = nullptr;
    check(hipHostMalloc(&memory, size, hipHostMallocDefault), "allocate pinned memory");
    return static_cast<std::byte*>(memory);
  }

  void free_pinned(void* memory) noexcept override {
    const relaxed_capture allowed;
    static_cast<void>(hipHostFree(memory));
  }

  // Nothing is ever given back, so small values share a block.
  address allocate(std::size_t size) override {
    constexpr std::size_t block = 64 << 10;
    constexpr std::size_t alignment = 16;
    size = (size + alignment - 1) / alignment * alignment;
    if (size > block / 4) return reinterpret_cast<address>(device_memory(size));
    device_life& life = *lives_[device_of(current())];
    std::unique_lock lock(life.mutex);
    if (life.spare_size < size) {
      lock.unlock();
      void* const fresh = device_memory(block);
      lock.lock();
      life.spare = reinterpret_cast<address>(fresh);
      life.spare_size = block;
    }
    return life.spare + (life.spare_size -= size);
  }

  void free(address, stream_handle) override {}

  stream_handle create_stream(bool is_blocking) override {
    hipStream_t stream = nullptr;
    check(hipStreamCreateWithFlags(&stream, is_blocking ? hipStreamDefault : hipStreamNonBlocking),
          "create a stream");
    return stream;
  }

  bool is_blocking(stream_handle stream) noexcept override {
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    static_cast<void>(hipStreamIsCapturing(raw(stream), &state));
    if (state != hipStreamCaptureStatusNone) return false;
    unsigned flags = 0;
    static_cast<void>(hipStreamGetFlags(raw(stream), &flags));
    return (flags & hipStreamNonBlocking) == 0;
  }

  void destroy_stream(stream_handle stream) noexcept override {
    static_cast<void>(hipStreamDestroy(raw(stream)));
  }

  // HIP 5.2 answers the second call with an error for the legacy stream.
  stream_facts examine(stream_handle stream) override {
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    const hipError_t status = ask_quietly([&] { return hipStreamIsCapturing(raw(stream), &state); });
    if (status == hipErrorStreamCaptureImplicit) {
      fail_because("the default stream cannot be used while a graph is captured; pass the captured stream",
                   status);
    }
    check(status, "examine the stream");
    if (state == hipStreamCaptureStatusInvalidated)
      check(hipErrorStreamCaptureInvalidated, "add to the graph");
    if (state == hipStreamCaptureStatusNone) {
      static thread_local char of_this_thread;
      const void* const id = stream == per_thread_stream() ? &of_this_thread : stream;
      return {stream, reinterpret_cast<address>(id), nullptr, true};
    }
    unsigned long long capture = 0;
    hipGraph_t graph = nullptr;
    check(hipStreamGetCaptureInfo_v2(raw(stream), &state, &capture, &graph), "examine the graph");
    return {stream, capture, graph};
  }

  void finish(stream_handle stream) override {
    const relaxed_capture allowed;
    if (!does_waiting_end_captures_ || stream == legacy_stream())
      return check(hipStreamSynchronize(raw(stream)), "finish the stream's work");
    context_handle context = context_of(stream);
    const entered inside(*this, context);
    device_life& life = *lives_[device_of(context)];
    std::unique_lock lock(life.mutex);
    if (life.idle_events.empty()) life.idle_events.push_back(create_event());
    event_handle event = life.idle_events.back();
    life.idle_events.pop_back();
    lock.unlock();
    check(hipEventRecord(static_cast<hipEvent_t>(event), raw(stream)), "record an event");
    while (!has_passed(event)) std::this_thread::yield();
    lock.lock();
    life.idle_events.push_back(event);
  }

  event_handle create_event() override {
    hipEvent_t event = nullptr;
    check(hipEventCreateWithFlags(&event, hipEventDisableTiming), "create an event");
    return event;
  }

  void destroy_event(event_handle event) noexcept override {
    static_cast<void>(hipEventDestroy(static_cast<hipEvent_t>(event)));
  }

  void record(event_handle event, stream_handle stream, bool at_replay) override {
    if (at_replay) return capture_event(hipGraphAddEventRecordNode, event, stream);
    const stream_facts facts = stream != legacy_stream() ? examine(stream) : stream_facts{};
    if (stream == legacy_stream() || facts.is_captured())
      return check(hipEventRecord(static_cast<hipEvent_t>(event), raw(stream)), "record an event");
    // An event remembers its last stream. From HIP 5.7 it cannot be waited for while that is captured, and
    // from 6.2 using it reads that stream even if it has been destroyed.
    context_handle context = context_of(stream);
    const entered inside(*this, context);
    device_life& life = *lives_[device_of(context)];
    const std::lock_guard lock(life.mutex);
    const relay& between = relay_for(life, facts.id);
    check(hipEventRecord(between.event, raw(stream)), "record an event");
    check(hipStreamWaitEvent(between.stream, between.event, 0), "order two streams");
    check(hipEventRecord(between.event, between.stream), "record an event");
    check(hipEventRecord(static_cast<hipEvent_t>(event), between.stream), "record an event");
  }

  void order_after(event_handle event, stream_handle stream, bool at_replay) override {
    if (at_replay) return capture_event(hipGraphAddEventWaitNode, event, stream);
    check(hipStreamWaitEvent(raw(stream), static_cast<hipEvent_t>(event), 0), "order two streams");
  }

  bool has_passed(event_handle event) override {
    const relaxed_capture allowed;
    const hipError_t status = ask_quietly([&] { return hipEventQuery(static_cast<hipEvent_t>(event)); });
    if (status != hipErrorNotReady) check(status, "query an event");
    return status == hipSuccess;
  }

  void copy(address target, address source, std::size_t size, direction way, stream_handle stream) override {
    const relaxed_capture allowed;
    const hipMemcpyKind kind = way == direction::upload     ? hipMemcpyHostToDevice
                               : way == direction::download ? hipMemcpyDeviceToHost
                                                            : hipMemcpyDefault;
    check(__real_hipMemcpyAsync(reinterpret_cast<void*>(target), reinterpret_cast<void*>(source), size, kind,
                                raw(stream)),
          "copy");
  }

 private:
  // One that waits for no other stream. Needs the life's mutex.
  relay& relay_for(device_life& life, std::uint64_t stream) {
    auto found = std::find_if(life.relays.begin(), life.relays.end(),
                              [&](const relay& each) { return each.follows == stream; });
    if (found == life.relays.end())
      found = std::find_if(life.relays.begin(), life.relays.end(),
                           [&](const relay& each) { return has_passed(each.event); });
    if (found == life.relays.end()) {
      auto* const event = static_cast<hipEvent_t>(create_event());
      found = &life.relays.push_back(relay{raw(create_stream(false)), event});
    }
    found->follows = stream;
    return *found;
  }

  // Adds the node behind the stream's captured work, and the stream's next work behind the node.
  template <class AddNode>
  static void capture_event(AddNode add_node, event_handle event, stream_handle stream) {
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    hipGraph_t graph = nullptr;
    const hipGraphNode_t* listed = nullptr;
    std::size_t count = 0;
    check(hipStreamGetCaptureInfo_v2(raw(stream), &state, nullptr, &graph, &listed, &count),
          "examine the graph");
    // HIP may list a node twice, and then refuses its own list.
    vector<hipGraphNode_t> earlier;
    for (std::size_t i = 0; i < count; ++i) {
      if (std::find(listed, listed + i, listed[i]) == listed + i) earlier.push_back(listed[i]);
    }
    hipGraphNode_t added = nullptr;
    check(add_node(&added, graph, earlier.data(), earlier.size(), static_cast<hipEvent_t>(event)),
          "add to the graph");
    check(hipStreamUpdateCaptureDependencies(raw(stream), &added, 1, hipStreamSetCaptureDependencies),
          "add to the graph");
  }

  int devices_ = 0;
  bool does_waiting_end_captures_ = false;  // hipStreamSynchronize ignores the relaxed mode
  std::unique_ptr<std::atomic<device_life*>[]> lives_;
  std::atomic<std::uint64_t> lives_begun_{0};
};

}  // namespace

gpu* gpu::open() { return new hip; }

unsigned gpu::vendor() { return CUCONST_DETAIL_IS_AMD ? 0x1002 : 0x10DE; }

bool gpu::reset_keeps_variables() { return true; }

}  // namespace CUCONST_LIB
