// The fake machine itself: contexts, memory and the order of queued work.
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <random>
#include <utility>

#include "fake/state.hpp"

namespace fake {
namespace {

state* instance = nullptr;
std::mutex the_lock;
thread_local int lock_depth = 0;

// Far below anything that a process maps.
constexpr CUdeviceptr graph_memory_start = 0x1000;
constexpr CUdeviceptr graph_memory_step = 0x100;

#ifndef _WIN32
// A forked child has no GPU if its parent had one.
const int forks_are_handled = pthread_atfork([] { the_lock.lock(); }, [] { the_lock.unlock(); },
                                             [] {
                                               if (instance != nullptr && instance->is_started) {
                                                 instance->refusal = CUDA_ERROR_NOT_INITIALIZED;
                                               }
                                               the_lock.unlock();
                                             });
#endif

void let_others_run() {
  the_lock.unlock();
  std::this_thread::sleep_for(std::chrono::microseconds(200));
  the_lock.lock();
}

void wait_for_gate() {
  ++now().waiting_threads;
  let_others_run();
  --now().waiting_threads;
}

bool is_done(const mark& at) { return at.stream == nullptr || at.stream->done >= at.count; }
bool is_shut(const operation& next) { return next.is_shut != nullptr && *next.is_shut; }

void run_next(CUstream stream) {
  const operation next = std::move(stream->queue.front());
  stream->queue.pop_front();
  if (next.run && stream->context->family()->id != 0) next.run();
  ++stream->done;
}

}  // namespace

lock::lock() {
  if (lock_depth++ == 0) the_lock.lock();
}

lock::~lock() {
  if (--lock_depth == 0) the_lock.unlock();
}

bool is_inside() { return lock_depth != 0; }

state& now() {
  if (instance == nullptr) boot();
  return *instance;
}

int usual_hip_version() {
  const char* const wanted = std::getenv("FAKE_HIP_VERSION");
  return wanted != nullptr ? std::stoi(wanted) : 50200000;
}

void boot(const machine& wanted) {
  const lock held;
  delete std::exchange(instance, new state);
  instance->spec = wanted;
  for (int device = 0; device < wanted.devices; ++device) instance->contexts.emplace_back().device = device;
}

void shut_down() {
  const lock held;
  now().refusal = CUDA_ERROR_DEINITIALIZED;
}

CUresult violation(const std::string& what) {
  now().violations.push_back(what);
  return CUDA_ERROR_INVALID_VALUE;
}

CUcontext current() {
  const auto& stack = now().stacks[std::this_thread::get_id()];
  return stack.empty() ? nullptr : stack.back();
}

CUcontext start(int device) {
  CUctx_st& context = now().contexts.at(device);
  if (context.id == 0) context = {device, now().next_id++, nullptr, {}, nullptr, {}, {}};
  now().is_started = true;
  return &context;
}

owned here() {
  if (current() == nullptr || current()->id == 0) {
    violation("a call with no running context");
    start_runtime();
  }
  return {current(), current()->id};
}

void make_current(CUcontext context) {
  const lock held;
  now().stacks[std::this_thread::get_id()] = {context};
}

void set_device(int device) {
  const lock held;
  make_current(start(device));
}

void start_runtime() {
  const lock held;
  if (current() == nullptr) return set_device(now().valid_device);
  start(current()->device);
}

void set_valid_device(int device) {
  const lock held;
  now().valid_device = device;
}

int current_device() {
  const lock held;
  return current() != nullptr ? current()->device : -1;
}

void reset_device() {
  const lock held;
  finish_all();
  current()->id = 0;
}

CUcontext new_green_context() {
  const lock held;
  return &now().contexts.emplace_back(
      CUctx_st{current()->device, now().next_id++, current(), {}, nullptr, {}, {}});
}

void destroy(CUcontext green) {
  const lock held;
  finish_all();
  green->id = 0;
}

CUstream new_stream(bool is_blocking) {
  const lock held;
  CUstream_st& made = now().streams.emplace_back();
  static_cast<owned&>(made) = here();
  made.id = now().next_id++;
  made.is_blocking = is_blocking;
  if (is_blocking) made.context->blocking.push_back(&made);
  return &made;
}

void recycle(CUstream stream) {
  const lock held;
  CUstream_st& old = now().streams.emplace_back(*stream);
  const auto follow = [&](mark& at) { at.stream = at.stream == stream ? &old : at.stream; };
  for (CUevent_st& event : now().events) follow(event.recorded);
  for (CUstream_st& each : now().streams) {
    for (operation& queued : each.queue) follow(queued.after);
  }
  stream->queue.clear();
  stream->id = now().next_id++;
}

CUstream real_stream(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
    CUcontext context = here().context;
    const bool is_per_thread = stream == CU_STREAM_PER_THREAD;
    CUstream& made = is_per_thread ? context->per_thread[std::this_thread::get_id()] : context->legacy;
    return made != nullptr ? made : made = new_stream(is_per_thread);
  }
  if (stream->is_alive()) return stream;
  violation("a dead stream");
  return nullptr;
}

std::byte* new_memory(std::size_t size, CUmemorytype type) {
  const lock held;
  allocation made{here(), std::vector<std::byte>(size), size, type, now().next_id++};
  std::byte* const address = made.bytes.data();
  now().memory.emplace(address, std::move(made));
  return address;
}

void* as_graph_memory(std::byte* device_memory) {
  const lock held;
  now().graph_memory.push_back(device_memory);
  return reinterpret_cast<void*>(graph_memory_start + (now().graph_memory.size() - 1) * graph_memory_step);
}

std::byte* bytes_at(CUdeviceptr address) {
  const CUdeviceptr index = (address - graph_memory_start) / graph_memory_step;
  return index < now().graph_memory.size() ? now().graph_memory[index]
                                           : reinterpret_cast<std::byte*>(address);
}

allocation* allocation_at(const void* address, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(address);
  const auto after = now().memory.upper_bound(first);
  if (after == now().memory.begin()) return nullptr;
  auto& [begin, found] = *std::prev(after);
  return found.is_alive() && first + size <= begin + found.size ? &found : nullptr;
}

CUgraph capture_in_the_way(CUstream real) {
  if (real != real->context->legacy) return nullptr;
  for (CUstream each : real->context->blocking) {
    if (each->capture != nullptr) return each->capture;
  }
  return nullptr;
}

CUresult end_capture_in_the_way(CUstream real) {
  CUgraph ended = capture_in_the_way(real);
  if (ended == nullptr) return CUDA_SUCCESS;
  ended->is_broken = true;
  violation("the legacy stream ends a capture");
  return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

void enqueue(CUstream real, operation next) {
  CUstream legacy = real->context->legacy;
  if (real == legacy) {
    for (CUstream each : real->context->blocking) {
      if (!each->queue.empty()) real->queue.push_back({nullptr, each->tail()});
    }
  } else if (real->is_blocking && legacy != nullptr &&
             next.run) {  // an event does not wait for the legacy stream
    real->queue.push_back({nullptr, legacy->tail()});
  }
  real->queue.push_back(std::move(next));
  if (now().spec.eager) run_until(real->tail());
}

std::function<void(CUstream)> recording(CUevent event) {
  return [event](CUstream real) { enqueue(real, {}), event->recorded = real->tail(); };
}

std::function<void(CUstream)> waiting_for(CUevent event) {
  return [event](CUstream real) { enqueue(real, {nullptr, event->recorded}); };
}

CUresult submit(CUstream stream, const CUgraphNode_st& node, const std::function<void(CUstream)>& at_once) {
  CUstream real = real_stream(stream);
  if (real == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (const CUresult status = end_capture_in_the_way(real)) return status;
  if (real->capture != nullptr) {
    real->frontier = {add_node(real->capture, node, real->frontier.data(), real->frontier.size())};
  } else {
    (at_once ? at_once : node.step)(real);
  }
  return CUDA_SUCCESS;
}

void run_until(mark wanted) {
  for (std::vector<mark> goals{wanted}; !goals.empty();) {
    const mark goal = goals.back();
    if (is_done(goal)) {
      goals.pop_back();
    } else if (const operation& next = goal.stream->queue.front(); !is_done(next.after)) {
      goals.push_back(next.after);
    } else if (is_shut(next)) {
      wait_for_gate();
    } else {
      run_next(goal.stream);
    }
  }
}

void wait_for_running_kernels() {
  while (now().shut_gates != 0) wait_for_gate();
}

void launch(CUstream stream, std::function<void()> kernel) {
  const lock held;
  submit(stream, {CU_GRAPH_NODE_TYPE_KERNEL, [kernel = std::move(kernel)](CUstream real) {
                    enqueue(real, {kernel, {}});
                  }});
}

void finish(CUstream stream) {
  const lock held;
  CUstream real = real_stream(stream);
  if (real == nullptr) return;
  if (real == real->context->legacy) enqueue(real, {});
  run_until(real->tail());
}

void finish_all(unsigned seed) {
  const lock held;
  for (std::mt19937 random(seed);;) {
    std::vector<CUstream> ready;
    for (CUstream_st& each : now().streams) {
      if (!each.queue.empty() && is_done(each.queue.front().after) && !is_shut(each.queue.front()))
        ready.push_back(&each);
    }
    if (ready.empty()) return;
    run_next(ready[random() % ready.size()]);
  }
}

gate::gate(CUstream stream) : is_shut_(std::make_shared<bool>(true)) {
  const lock held;
  ++now().shut_gates;
  enqueue(real_stream(stream), {[] {}, {}, is_shut_});
}

void gate::open() {
  const lock held;
  if (std::exchange(*is_shut_, false)) --now().shut_gates;
}

void wait_until_a_thread_waits() {
  const lock held;
  while (now().waiting_threads == 0) let_others_run();
}

void load(const module& added) {
  const lock held;
  now().modules.insert(&added);
}

void unload(const module& removed) {
  const lock held;
  if (now().refusal == CUDA_SUCCESS) finish_all();
  now().modules.erase(&removed);
  for (CUctx_st& context : now().contexts) {
    if (const auto bank = context.banks.extract(&removed)) now().memory.at(bank.mapped()).born_in = 0;
  }
}

std::byte* address_in(const module& code, const variable& wanted, CUcontext context) {
  std::size_t offset = 0;
  std::size_t total = 0;
  const auto padded = [](const variable& member) { return (member.initial.size() + 3) / 4 * 4; };
  for (const variable& member : code.variables) {
    if (&member == &wanted) offset = total;
    total += padded(member);
  }
  if (context->banks.count(&code) == 0) wait_for_running_kernels();
  std::byte*& bank = context->banks[&code];
  if (bank == nullptr) {
    std::byte* next = bank = new_memory(total, CU_MEMORYTYPE_DEVICE);
    static_cast<owned&>(now().memory.at(bank)) = {context, context->id};
    now().memory.at(bank).size -= code.cut_off;
    for (const variable& member : code.variables)
      std::memcpy(std::exchange(next, next + padded(member)), member.initial.data(), member.initial.size());
  }
  return bank + offset;
}

CUresult address_of(const void* placeholder, void** address, std::size_t* size, const void* runtime) {
  const lock held;
  ++now().calls["look-up"];
  if (now().refusal != CUDA_SUCCESS) return now().refusal;
  if (now().until_failure > 0 && --now().until_failure == 0) return CUDA_ERROR_UNKNOWN;
  start_runtime();
  CUcontext context = current()->family();
  for (const module* each : now().modules) {
    const auto wanted =
        std::find_if(each->variables.begin(), each->variables.end(),
                     [&](const variable& candidate) { return candidate.placeholder == placeholder; });
    if (wanted == each->variables.end() ||
        (runtime != nullptr && each->runtime != nullptr && each->runtime != runtime))
      continue;
    if (each->status != CUDA_SUCCESS) return each->status;
    if (each->without_code_on == context->device) return CUDA_ERROR_NO_BINARY_FOR_GPU;

    *address = address_in(*each, *wanted, context);
    if (size != nullptr) *size = wanted->initial.size();
    return CUDA_SUCCESS;
  }
  return static_cast<CUresult>(13);  // cudaErrorInvalidSymbol
}

int fail_call(int count) {
  const lock held;
  return std::exchange(now().until_failure, count);
}

int calls(const std::string& function) {
  const lock held;
  int total = 0;
  for (const auto& [name, count] : now().calls) total += function.empty() || name == function ? count : 0;
  return total;
}

int resources() { return lock(), now().resources; }
int events() { return lock(), static_cast<int>(now().events.size()); }
std::vector<std::string> violations() { return lock(), now().violations; }

void exit_on_violations() {
  for (const std::string& each : violations()) std::fprintf(stderr, "fake: %s\n", each.c_str());
  if (!violations().empty()) std::_Exit(99);
}

}  // namespace fake
