// The engine's whole view of a GPU. One file implements it for each vendor, and only this folder knows the
// vendor's names. A call works in the thread's current context, and throws a failure if the GPU's software
// refuses it. None of them harms a capture on another stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../pointers.hpp"

namespace CUCONST_LIB {

using address = std::uintptr_t;  // on the device or the host
using context_handle = void*;
using stream_handle = void*;
using event_handle = void*;
using graph_handle = void*;

// The two meanings of stream 0.
inline stream_handle legacy_stream() { return reinterpret_cast<stream_handle>(1); }
inline stream_handle per_thread_stream() { return reinterpret_cast<stream_handle>(2); }
inline bool is_default(stream_handle stream) {
  return stream == legacy_stream() || stream == per_thread_stream();
}

struct context_facts {
  int device = 0;
  bool is_primary = false;
  context_handle parent = nullptr;  // not null if it has no variables of its own, but that context's
  std::string architecture;         // the compiler's option for this card
  bool can_write_words = false;
  bool can_batch = false;
  bool uploads_wait = false;  // a copy from ordinary host memory waits for its stream, however small
  bool can_call_host = false;
};

struct stream_facts {
  stream_handle handle = nullptr;
  std::uint64_t id = 0;          // while it is captured, that of the capture
  graph_handle graph = nullptr;  // that it is being captured into
  bool may_reuse_id = false;     // a stream that has been destroyed may have had the same

  bool is_captured() const { return graph != nullptr; }
};

enum class memory_kind { unknown, pinned, device };  // ordinary host memory is unknown to the GPU

struct memory_facts {
  memory_kind kind = memory_kind::unknown;
  address end = UINTPTR_MAX;        // of its allocation, where that is known
  address for_kernels = 0;          // the address by which a kernel can read it, if any
  std::uint64_t allocation_id = 0;  // never reused; 0 where that is not known
};

// The runtime's numbers for the direction of a copy.
enum : int { host_to_device = 1, device_to_host = 2, device_to_device = 3, either_way = 4 };

// Where a copy is on the device.
struct site {
  address start = 0;
  address allocation = 0;  // one transfer must stay within this; 0 if it is not known
  address allocation_end = 0;
};

enum class located { found, no_code_for_card, unknown_symbol, too_late };

// A variable of a module that the program has loaded. Its start is 0 if there is none.
struct module_variable {
  site where;
  std::size_t size = 0;
  context_handle context = nullptr;  // of the module; null if that is the current one
};

// Moves of bytes that may run in any order.
struct transfers {
  vector<address> targets;
  vector<address> sources;
  vector<std::size_t> sizes;

  std::size_t count() const { return sizes.size(); }
};

class graph_editor;

// One value for many targets, by a kernel.
struct scattering {
  const address* targets;
  std::size_t count;
  address source;
  std::size_t size;
  bool is_in_parameter;  // or else the kernel reads the source
};

// What a vendor lacks keeps its default here, and is a false flag in context_facts or an error that says so.
class gpu {
 public:
  // Opens the driver. That takes the dynamic loader's lock.
  static gpu* open();
  static unsigned vendor();             // its PCI number; engines of different vendors never join
  static bool reset_keeps_variables();  // whether copies may keep their values through a device reset
  virtual ~gpu() = default;

  // Contexts. `start` gives a device's primary context, and `enter` returns what `leave` needs.
  virtual int device_count() = 0;
  virtual context_handle start(int device) = 0;
  virtual context_handle current() = 0;  // null if there is none
  // The driver's own function for that, if it has one.
  using context_getter = int (*)(context_handle*);
  virtual context_getter context_function() { return nullptr; }
  virtual context_handle context_of(stream_handle stream) = 0;
  virtual context_handle enter(context_handle context) = 0;
  virtual void leave(context_handle before) noexcept = 0;
  // A number for the current context that changes with a reset, after which it starts the device again.
  virtual std::uint64_t context_id(context_handle context, bool may_be_reset) = 0;
  virtual context_facts describe(context_handle context) = 0;
  virtual context_handle primary_if_started(int device) { return start(device); }
  // Keeps a device's primary context from ending with the last runtime that uses it. A reset still ends it.
  virtual void retain(int /*device*/) {}
  // Whether a tool will report the memory that is still allocated when a context ends.
  virtual bool is_checked_for_leaks() { return false; }
  virtual bool has_shut_down() noexcept { return false; }

  // Memory.
  virtual located locate(cuconst_locate ask, const void* placeholder, const std::string& unit,
                         site& result) = 0;
  virtual memory_facts describe_memory(const void* pointer) = 0;
  virtual std::byte* allocate_pinned(std::size_t size) = 0;
  virtual void free_pinned(void* memory) noexcept = 0;  // waits for all kernels
  virtual address allocate(std::size_t size) = 0;
  virtual void free(address memory, stream_handle idle) = 0;  // waits for no kernel

  // Modules that the program has loaded. `module_of` gives null if the library has no code for this card.
  virtual void* module_of(void* /*library*/) { return nullptr; }
  virtual module_variable variable_in(void* module, const std::string& name) = 0;
  virtual void* kernel_in(void* module, const std::string& name) = 0;  // null if there is none
  // On one thread, with the address of pinned memory as its argument.
  virtual void launch(void* kernel, void* pinned, stream_handle stream) = 0;
  virtual module_variable variable_at(address start, std::size_t size) = 0;
  // For after the end of a graph, so not where that is never known. It ends every capture.
  virtual void unload(const cuconst_loaded&) noexcept {}

  // Streams. A blocking one and the legacy stream wait for each other, unless it is being captured. `examine`
  // throws if the stream cannot be used now.
  virtual stream_handle create_stream(bool is_blocking) = 0;
  virtual bool is_blocking(stream_handle stream) noexcept = 0;
  virtual void destroy_stream(stream_handle stream) noexcept = 0;
  virtual stream_facts examine(stream_handle stream) = 0;
  virtual void finish(stream_handle stream) = 0;
  // `function` may not use the GPU.
  virtual void call_host(void (* /*function*/)(void*), void* /*data*/, stream_handle) {}

  // Events. `at_replay` makes a captured call take effect each time that the graph is launched.
  virtual event_handle create_event() = 0;
  virtual void destroy_event(event_handle event) noexcept = 0;
  virtual void record(event_handle event, stream_handle stream, bool at_replay = false) = 0;
  virtual void order_after(event_handle event, stream_handle stream, bool at_replay = false) = 0;
  virtual bool has_passed(event_handle event) = 0;

  // Queues a copy. Ordinary host memory is read or written before it returns, which may wait for the stream.
  enum class direction { upload, download, any };
  virtual void copy(address target, address source, std::size_t size, direction way,
                    stream_handle stream) = 0;

  // These two return false, having done nothing, if the device turns out not to have them.
  // Puts the bytes in the command itself. Targets and sizes are multiples of 4.
  virtual bool write_words(const transfers&, stream_handle) { return false; }
  // Not on the legacy stream. The sources are known to the GPU, or else a few bytes that are read during the
  // call.
  virtual bool copy_batch(transfers&, bool /*are_sources_known*/, stream_handle) { return false; }

  // Loading the kernel takes the dynamic loader's lock, and waits for running kernels.
  static constexpr std::size_t largest_in_parameter = 3568;
  virtual token load_scatter() {
    fail_because("cuconst::scatter needs CUDA; under HIP, pass the stream itself", code::not_supported);
  }
  virtual void scatter(void* /*kernel*/, const scattering&, stream_handle) {}

  // Adds copies on the device to a capture, side by side where that is faster.
  virtual void capture_copies(const transfers& all, context_handle, stream_handle stream) {
    for (std::size_t i = 0; i < all.count(); ++i)
      copy(all.targets[i], all.sources[i], all.sizes[i], direction::any, stream);
  }
  // Calls `end(data)` on some thread once the last user of the graph is gone, or at once if this fails. `end`
  // may not use the GPU. Where that time cannot be known, it never comes.
  virtual void call_at_end(graph_handle, void (* /*end*/)(void*), void* /*data*/) {}
  // Null where graphs cannot be read and changed.
  virtual graph_editor* graphs() { return nullptr; }
};

// Makes a context current for a scope.
class entered {
 public:
  entered(gpu& driver, context_handle context) : driver_(driver.current() != context ? &driver : nullptr) {
    if (driver_ != nullptr) before_ = driver.enter(context);
  }
  entered(const entered&) = delete;
  entered& operator=(const entered&) = delete;
  ~entered() {
    if (driver_ != nullptr) driver_->leave(before_);
  }

 private:
  gpu* driver_;
  context_handle before_ = nullptr;
};

// Its work goes on after it is destroyed.
class temporary_stream {
 public:
  temporary_stream(gpu& driver, context_handle context) : driver_(driver) {
    const entered inside(driver, context);
    handle_ = driver.create_stream(false);
  }
  temporary_stream(const temporary_stream&) = delete;
  temporary_stream& operator=(const temporary_stream&) = delete;
  ~temporary_stream() { driver_.destroy_stream(handle_); }

  stream_handle handle() const { return handle_; }

 private:
  gpu& driver_;
  stream_handle handle_ = nullptr;
};

}  // namespace CUCONST_LIB
