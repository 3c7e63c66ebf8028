// gpu.hpp on NVIDIA's driver.
#include <driver_types.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>

#include "../os/os.hpp"
#include "cuda_driver.hpp"
#include "cuda_graphs.hpp"
#include "gpu.hpp"

namespace CUCONST_LIB {
namespace {

static_assert(int{code::exiting} == cudaErrorCudartUnloading &&
              int{code::no_code} == cudaErrorNoKernelImageForDevice &&
              int{code::invalid_symbol} == cudaErrorInvalidSymbol &&
              int{code::no_driver} == cudaErrorInsufficientDriver &&
              int{code::capture_is_elsewhere} == cudaErrorStreamCaptureImplicit);
static_assert(gpu::largest_in_parameter == sizeof(scatter_block::value));
static_assert(sizeof(address) == sizeof(CUdeviceptr));

CUstream raw(stream_handle stream) { return static_cast<CUstream>(stream); }

class cuda final : public gpu {
 public:
  cuda() {
    void* const library = os::open_library(CUCONST_DETAIL_IS_WINDOWS ? "nvcuda.dll" : "libcuda.so.1");
    const auto get_version = library != nullptr ? os::function_in(library, "cuDriverGetVersion") : nullptr;
    // The toolkit's stub library has the function, which fails.
    if (get_version == nullptr ||
        reinterpret_cast<CUresult (*)(int*)>(get_version)(&newest_) != CUDA_SUCCESS) {
      fail_because("this machine has no CUDA driver; install NVIDIA's, or run where there is a GPU",
                   code::no_driver);
    }
    look_up_ = reinterpret_cast<decltype(look_up_)>(os::function_in(library, "cuGetProcAddress_v2"));
    bool has_all = true;
#define CUCONST_FIND(member, name, version) \
  (cu.member = reinterpret_cast<decltype(cu.member)>(driver_function("cu" #name, version)))
#define CUCONST_NEEDED(name, version, ...) has_all &= CUCONST_FIND(name, name, version) != nullptr;
#define CUCONST_NEWER(name, version, ...) CUCONST_FIND(name##_##version, name, version);
    CUCONST_DRIVER_FUNCTIONS(CUCONST_NEEDED)
    CUCONST_NEWER_DRIVER_FUNCTIONS(CUCONST_NEWER)
#undef CUCONST_NEWER
#undef CUCONST_NEEDED
#undef CUCONST_FIND
    if (!has_all)
      fail_because("the CUDA driver is too old; install one for CUDA 12.0 or later", code::no_driver);

    if (const CUresult status = cu.Init(0); status != CUDA_ERROR_NO_DEVICE) {
      check(status, "start");
      check(cu.DeviceGetCount(&devices_), "count the devices");
    }
    if (devices_ == 0) {
      fail_because("the CUDA driver finds no device; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                   code::no_device);
    }
    primaries_ = new std::atomic<void*>[devices_]();
  }
  ~cuda() override { delete[] primaries_; }

  int device_count() override { return devices_; }

  context_handle start(int device) override {
    const bool was_started = is_started(device);
    CUcontext context = nullptr;
    check(cu.DevicePrimaryCtxRetain(&context, device), "start the device");
    // Keep the reference only if it is what keeps the context alive.
    if (was_started) check(cu.DevicePrimaryCtxRelease(device), "examine the device");
    return primaries_[device] = context;
  }

  context_handle primary_if_started(int device) override {
    return device >= 0 && device < devices_ && is_started(device) ? start(device) : nullptr;
  }

  void retain(int device) override {
    CUcontext context = nullptr;
    check(cu.DevicePrimaryCtxRetain(&context, device), "keep the device started");
  }

  context_handle current() override {
    CUcontext context = nullptr;
    check(cu.CtxGetCurrent(&context), "name the current context");
    return context;
  }

  context_getter context_function() override {
    return reinterpret_cast<context_getter>(reinterpret_cast<void*>(cu.CtxGetCurrent));
  }

  context_handle context_of(stream_handle stream) override {
    CUcontext context = nullptr;
    CUresult status = cu.StreamGetCtx(raw(stream), &context);
    // Drivers 12.6 to 12.9 refuse a green context's stream in that call.
    if (status == CUDA_ERROR_NOT_SUPPORTED && cu.StreamGetCtx_12050 != nullptr) {
      void* green = nullptr;
      status = cu.StreamGetCtx_12050(raw(stream), &context, &green);
      if (green != nullptr) status = cu.CtxFromGreenCtx_12040(&context, green);
    }
    check(status, "find the stream's device");
    return context;
  }

  context_handle enter(context_handle context) override {
    check(cu.CtxPushCurrent(static_cast<CUcontext>(context)), "switch to the device");
    return nullptr;
  }

  void leave(context_handle) noexcept override {
    CUcontext popped = nullptr;
    cu.CtxPopCurrent(&popped);
  }

  // After a reset the primary context stays current and still names its device, but must be started again.
  std::uint64_t context_id(context_handle context, bool may_be_reset) override {
    // Where we can, ask in a way that cannot fail, for compute-sanitizer reports every call that does.
    for (int device = 0; may_be_reset && device < devices_; ++device) {
      if (primaries_[device] == context && !is_started(device)) start(device);
    }
    unsigned long long id = 0;
    CUdevice device = 0;
    CUresult status = cu.CtxGetId(static_cast<CUcontext>(context), &id);
    if (status == CUDA_ERROR_CONTEXT_IS_DESTROYED && cu.CtxGetDevice(&device) == CUDA_SUCCESS &&
        start(device) == context) {
      status = cu.CtxGetId(static_cast<CUcontext>(context), &id);
    }
    check(status, "use the current context");
    return id;
  }

  context_facts describe(context_handle context) override {
    context_facts facts;
    check(cu.CtxGetDevice(&facts.device), "name the current device");
    facts.is_primary = is_started(facts.device) && start(facts.device) == context;
    if (!facts.is_primary && is_green(context)) facts.parent = start(facts.device);
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, facts.device);
    const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, facts.device);
    facts.architecture = "-arch=sm_" + std::to_string(major * 10 + minor);
    constexpr int has_64_bit_stream_memory_operations = 122;  // CUDA 11 gives its name another number
    facts.can_write_words = attribute(has_64_bit_stream_memory_operations, facts.device) != 0;
    facts.can_batch = cu.MemcpyBatchAsync_12080 != nullptr || cu.MemcpyBatchAsync_13000 != nullptr;
    facts.can_call_host = true;
    return facts;
  }

  // compute-sanitizer gives these to the program that it runs.
  bool is_checked_for_leaks() override {
    return !(os::setting("NV_SANITIZER_INJECTION_PORT_BASE") +
             os::setting("NV_SANITIZER_INJECTION_PORT_RANGE_BEGIN"))
                .empty();
  }

  bool has_shut_down() noexcept override {
    CUcontext context = nullptr;
    return cu.CtxGetCurrent(&context) == CUDA_ERROR_DEINITIALIZED;
  }

  located locate(cuconst_locate ask, const void* placeholder, const std::string& unit,
                 site& result) override {
    const relaxed_capture allowed(cu);
    void* start = nullptr;
    int status = ask(placeholder, &start);
    // For a file with no code for the card, the runtime of CUDA 11 says this the first time.
    if (status == cudaErrorInvalidResourceHandle) status = ask(placeholder, &start);
    switch (status) {
      case cudaSuccess:
        if (start == nullptr) return located::no_code_for_card;
        break;
      case cudaErrorNoKernelImageForDevice:
      case cudaErrorUnsupportedPtxVersion:
      case cudaErrorJitCompilerNotFound:
      case cudaErrorJitCompilationDisabled:
        return located::no_code_for_card;
      case cudaErrorInvalidSymbol:
        return located::unknown_symbol;
      case cudaErrorCudartUnloading:
        return located::too_late;
      case cudaErrorInsufficientDriver:
        fail_because("the CUDA driver is older than the toolkit that built " + unit + "; update the driver",
                     status);
      default:
        check(static_cast<CUresult>(status), ("find its copy in " + unit).c_str());
    }
    result = site_from(number(start));
    return located::found;
  }

  void* module_of(void* library) override {
    const relaxed_capture allowed(cu);
    CUmodule module = nullptr;
    const CUresult status = cu.LibraryGetModule(&module, library);
    if (status != CUDA_ERROR_NO_BINARY_FOR_GPU) check(status, "load the library on this device");
    return module;
  }

  module_variable variable_in(void* module, const std::string& name) override {
    const relaxed_capture allowed(cu);
    CUdeviceptr start = 0;
    std::size_t size = 0;
    const CUresult status = cu.ModuleGetGlobal(&start, &size, static_cast<CUmodule>(module), name.c_str());
    if (status == CUDA_ERROR_NOT_FOUND) return {};
    check(status, "look into the module");
    return variable_at(start, size);
  }

  void* kernel_in(void* module, const std::string& name) override {
    const relaxed_capture allowed(cu);
    CUfunction kernel = nullptr;
    const CUresult status = cu.ModuleGetFunction(&kernel, static_cast<CUmodule>(module), name.c_str());
    if (status != CUDA_ERROR_NOT_FOUND) check(status, "look into the module");
    return status == CUDA_SUCCESS ? kernel : nullptr;
  }

  void launch(void* kernel, void* pinned, stream_handle stream) override {
    const relaxed_capture allowed(cu);
    void* arguments[] = {&pinned};
    check(cu.LaunchKernel(static_cast<CUfunction>(kernel), 1, 1, 1, 1, 1, 1, 0, raw(stream), arguments,
                          nullptr),
          "ask the module for a variable; make its context current");
  }

  void unload(const cuconst_loaded& loaded) noexcept override {
    loaded.is_library != 0 ? cu.LibraryUnload(loaded.handle)
                           : cu.ModuleUnload(static_cast<CUmodule>(loaded.handle));
  }

  module_variable variable_at(address start, std::size_t size) override {
    module_variable found{site_from(start), size};
    CUpointer_attribute which = CU_POINTER_ATTRIBUTE_CONTEXT;
    void* result = &found.context;
    check(cu.PointerGetAttributes(1, &which, &result, start), "examine the module's memory");
    return found;
  }

  memory_facts describe_memory(const void* pointer) override {
    unsigned type = 0;
    address start = 0;
    std::size_t size = 0;
    memory_facts facts;
    CUpointer_attribute which[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                   CU_POINTER_ATTRIBUTE_BUFFER_ID};
    void* results[] = {&type, &start, &size, &facts.for_kernels, &facts.allocation_id};
    check(cu.PointerGetAttributes(5, which, results, number(pointer)), "examine a pointer");
    if (type == 0) return {};
    facts.kind = type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::device;
    if (number(pointer) - start < size) facts.end = start + size;
    return facts;
  }

  std::byte* allocate_pinned(std::size_t size) override {
    const relaxed_capture allowed(cu);
    void* memory = nullptr;
    check(cu.MemHostAlloc(&memory, size, 0), "allocate pinned memory");
    return static_cast<std::byte*>(memory);
  }

  void free_pinned(void* memory) noexcept override {
    const relaxed_capture allowed(cu);
    cu.MemFreeHost(memory);
  }

  address allocate(std::size_t size) override {
    const relaxed_capture allowed(cu);
    CUdeviceptr memory = 0;
    check(cu.MemAlloc(&memory, size), "allocate device memory");
    return memory;
  }

  // cuMemFree waits for all kernels. The other call frees at the stream's next wait, but not every device has
  // it.
  void free(address memory, stream_handle idle) override {
    const relaxed_capture allowed(cu);
    const CUresult status = cu.MemFreeAsync(memory, raw(idle));
    check(status == CUDA_ERROR_NOT_SUPPORTED ? cu.MemFree(memory) : status, "free device memory");
    finish(idle);
  }

  stream_handle create_stream(bool is_blocking) override {
    CUstream stream = nullptr;
    check(cu.StreamCreate(&stream, is_blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING),
          "create a stream");
    return stream;
  }

  // Asking a stream for its flags would end its capture.
  bool is_blocking(stream_handle stream) noexcept override {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = nullptr;
    cu.StreamGetCaptureInfo(raw(stream), &state, nullptr, &graph, nullptr, nullptr);
    if (state != CU_STREAM_CAPTURE_STATUS_NONE) return false;
    unsigned flags = 0;
    cu.StreamGetFlags(raw(stream), &flags);
    return (flags & CU_STREAM_NON_BLOCKING) == 0;
  }

  void destroy_stream(stream_handle stream) noexcept override { cu.StreamDestroy(raw(stream)); }

  // Asking about capture is the one call that is harmless in any state, so it comes first.
  stream_facts examine(stream_handle stream) override {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t capture = 0;
    CUgraph graph = nullptr;
    const CUresult status = cu.StreamGetCaptureInfo(raw(stream), &state, &capture, &graph, nullptr, nullptr);
    if (status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
      fail_because("the default stream cannot be used while a graph is captured; pass the captured stream",
                   status);
    }
    check(status, "examine the stream");
    if (state == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
      check(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "add to the graph");
    if (state == CU_STREAM_CAPTURE_STATUS_ACTIVE) return {stream, capture, graph};
    unsigned long long id = 0;
    check(cu.StreamGetId(raw(stream), &id), "identify the stream");
    return {stream, id, nullptr};
  }

  void finish(stream_handle stream) override {
    const relaxed_capture allowed(cu);
    check(cu.StreamSynchronize(raw(stream)), "finish the stream's work");
  }

  void call_host(void (*function)(void*), void* data, stream_handle stream) override {
    check(cu.LaunchHostFunc(raw(stream), function, data), "queue a host function");
  }

  event_handle create_event() override {
    CUevent event = nullptr;
    check(cu.EventCreate(&event, CU_EVENT_DISABLE_TIMING), "create an event");
    return event;
  }

  void destroy_event(event_handle event) noexcept override { cu.EventDestroy(static_cast<CUevent>(event)); }

  void record(event_handle event, stream_handle stream, bool at_replay) override {
    const unsigned flags = at_replay ? CU_EVENT_RECORD_EXTERNAL : CU_EVENT_RECORD_DEFAULT;
    check(cu.EventRecordWithFlags(static_cast<CUevent>(event), raw(stream), flags), "record an event");
  }

  void order_after(event_handle event, stream_handle stream, bool at_replay) override {
    const unsigned flags = at_replay ? CU_EVENT_WAIT_EXTERNAL : CU_EVENT_WAIT_DEFAULT;
    check(cu.StreamWaitEvent(raw(stream), static_cast<CUevent>(event), flags), "order two streams");
  }

  bool has_passed(event_handle event) override {
    const relaxed_capture allowed(cu);
    const CUresult status = cu.EventQuery(static_cast<CUevent>(event));
    if (status != CUDA_ERROR_NOT_READY) check(status, "query an event");
    return status == CUDA_SUCCESS;
  }

  void copy(address target, address source, std::size_t size, direction way, stream_handle stream) override {
    if (way == direction::upload) {
      check(cu.MemcpyHtoDAsync(target, reinterpret_cast<void*>(source), size, raw(stream)),
            "copy to the device");
    } else if (way == direction::download) {
      const relaxed_capture allowed(cu);
      check(cu.MemcpyDtoHAsync(reinterpret_cast<void*>(target), source, size, raw(stream)),
            "copy from the device");
    } else {
      check(cu.MemcpyAsync(target, source, size, raw(stream)), "copy on the device");
    }
  }

  bool write_words(const transfers& all, stream_handle stream) override {
    constexpr unsigned most = 255;  // the driver's limit for one call
    CUstreamBatchMemOpParams operations[most];
    unsigned count = 0;
    for (std::size_t i = 0; i < all.count(); ++i) {
      for (std::size_t done = 0; done < all.sizes[i];) {
        const address target = all.targets[i] + done;
        const std::size_t width = target % 8 == 0 && all.sizes[i] - done >= 8 ? 8 : 4;
        auto& word = (operations[count++] = {}).writeValue;
        word.operation = width == 8 ? CU_STREAM_MEM_OP_WRITE_VALUE_64 : CU_STREAM_MEM_OP_WRITE_VALUE_32;
        word.address = target;
        std::memcpy(&word.value64, reinterpret_cast<void*>(all.sources[i] + done), width);
        done += width;
        if (count < most && (done < all.sizes[i] || i + 1 < all.count())) continue;
        const CUresult status = cu.StreamBatchMemOp(raw(stream), std::exchange(count, 0), operations, 0);
        if (status == CUDA_ERROR_NOT_SUPPORTED) return false;
        check(status, "write to the device");
      }
    }
    return true;
  }

  bool copy_batch(transfers& all, bool are_sources_known, stream_handle stream) override {
    batch_attributes attributes{};
    attributes.source_order =
        are_sources_known ? batch_attributes::in_stream_order : batch_attributes::during_the_call;
    std::size_t first = 0;
    std::size_t failed = 0;
    const CUresult status =
        cu.MemcpyBatchAsync_13000 != nullptr
            ? cu.MemcpyBatchAsync_13000(all.targets.data(), all.sources.data(), all.sizes.data(), all.count(),
                                        &attributes, &first, 1, raw(stream))
            : cu.MemcpyBatchAsync_12080(all.targets.data(), all.sources.data(), all.sizes.data(), all.count(),
                                        &attributes, &first, 1, &failed, raw(stream));
    if (status == CUDA_ERROR_NOT_SUPPORTED) return false;
    check(status, "copy to the device");
    return true;
  }

  token load_scatter() override {
    const auto name = [](std::size_t size) { return "cuconst_scatter_" + std::to_string(size); };
    std::string ptx = ".version 7.0\n.target sm_50\n.address_size 64\n";
    for (const std::size_t size : scatter_block::sizes) {
      ptx += ".visible .entry " + name(size) + "(.param .align 8 .b8 block[" + std::to_string(size) + "])" +
             scatter_body;
    }
    const relaxed_capture allowed(cu);
    CUmodule module = nullptr;
    check(cu.ModuleLoadData(&module, ptx.c_str()), "compile the scatter kernel");
    scatter_kernels found{};
    CUfunction* next = found.by_size;
    for (const std::size_t size : scatter_block::sizes) {
      const CUresult status = cu.ModuleGetFunction(next++, module, name(size).c_str());
      if (status != CUDA_SUCCESS) cu.ModuleUnload(module);
      check(status, "load the scatter kernel");
    }
    return shared_ptr<scatter_kernels>(new scatter_kernels(found)).as_token();
  }

  void scatter(void* kernel, const scattering& work, stream_handle stream) override {
    constexpr std::size_t threads = 256;
    const std::size_t needed = work.is_in_parameter
                                   ? offsetof(scatter_block, value) + work.size
                                   : offsetof(scatter_block, targets) +
                                         std::min(work.count, scatter_block::most_targets) * sizeof(address);
    std::size_t which = 0;
    while (scatter_block::sizes[which] < needed) ++which;
    const auto rows = static_cast<unsigned>(std::min<std::size_t>(64, (work.size + threads - 1) / threads));
    scatter_block block{work.is_in_parameter ? 0 : work.source, work.size, {}, {}};
    if (work.is_in_parameter) std::memcpy(block.value, reinterpret_cast<void*>(work.source), work.size);
    void* arguments[] = {&block};
    for (std::size_t done = 0; done < work.count; done += scatter_block::most_targets) {
      const std::size_t now = std::min(work.count - done, scatter_block::most_targets);
      std::memcpy(block.targets, work.targets + done, now * sizeof(address));
      check(cu.LaunchKernel(static_cast<scatter_kernels*>(kernel)->by_size[which], static_cast<unsigned>(now),
                            rows, 1, threads, 1, 1, 0, raw(stream), arguments, nullptr),
            "launch the scatter kernel");
    }
  }

  void capture_copies(const transfers& all, context_handle context, stream_handle stream) override {
    if (!graphs_.capture_chains(all, context, stream)) gpu::capture_copies(all, context, stream);
  }

  graph_editor* graphs() override { return &graphs_; }

  void call_at_end(graph_handle graph, void (*end)(void*), void* data) override {
    CUuserObject object = nullptr;
    CUresult status = cu.UserObjectCreate(&object, data, end, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (status != CUDA_SUCCESS) {
      end(data);
    } else {
      status = cu.GraphRetainUserObject(static_cast<CUgraph>(graph), object, 1, CU_GRAPH_USER_OBJECT_MOVE);
      if (status != CUDA_SUCCESS) cu.UserObjectRelease(object, 1);
    }
    check(status, "keep the value for the graph");
  }

 private:
  // While any thread captures a graph, allocating, waiting and querying an event are forbidden, and end that
  // capture. This allows them for a scope.
  class relaxed_capture {
   public:
    explicit relaxed_capture(const cuda_driver& functions) : cu_(functions) { exchange(); }
    relaxed_capture(const relaxed_capture&) = delete;
    relaxed_capture& operator=(const relaxed_capture&) = delete;
    ~relaxed_capture() { exchange(); }

   private:
    void exchange() { cu_.ThreadExchangeStreamCaptureMode(&mode_); }
    const cuda_driver& cu_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  };

  void check(CUresult status, const char* action) const { cu.check(status, action); }

  void* driver_function(const char* name, int version) const {
    void* function = nullptr;
    const bool found =
        look_up_ != nullptr && version <= newest_ &&
        look_up_(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) == CUDA_SUCCESS;
    return found ? function : nullptr;
  }

  site site_from(address start) const {
    CUdeviceptr base = 0;
    std::size_t size = 0;
    return cu.MemGetAddressRange(&base, &size, start) == CUDA_SUCCESS ? site{start, base, base + size}
                                                                      : site{start};
  }

  bool is_started(int device) const {
    unsigned flags = 0;
    int active = 0;
    check(cu.DevicePrimaryCtxGetState(device, &flags, &active), "examine the device");
    return active != 0;
  }

  // Only a stream can be asked, and asking one of the program's could end a capture.
  bool is_green(context_handle context) {
    if (cu.StreamGetGreenCtx_12040 == nullptr) return false;
    const temporary_stream stream(*this, context);
    void* green = nullptr;
    check(cu.StreamGetGreenCtx_12040(raw(stream.handle()), &green), "examine the context");
    return green != nullptr;
  }

  int attribute(int which, int device) const {
    int value = 0;
    check(cu.DeviceGetAttribute(&value, which, device), "examine the device");
    return value;
  }

  cuda_driver cu;
  cuda_graphs graphs_{cu};
  CUresult (*look_up_)(const char*, void**, int, cuuint64_t, void*) = nullptr;
  int newest_ = 0;
  int devices_ = 0;
  std::atomic<void*>* primaries_ = nullptr;
};

}  // namespace

gpu* gpu::open() { return new cuda; }

unsigned gpu::vendor() { return 0x10DE; }

bool gpu::reset_keeps_variables() { return false; }

}  // namespace CUCONST_LIB
