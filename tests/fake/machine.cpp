// The fake machine itself: contexts, memory and the order of queued work.
#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "fake/state.hpp"

namespace fake {
namespace {

state*& instance() {
  static state* only = nullptr;
  return only;
}

bool is_done(const mark& at) { return at.stream == nullptr || at.stream->done >= at.count; }

void run_next(CUstream stream) {
  const operation next = std::move(stream->queue.front());
  stream->queue.pop_front();
  if (next.run && stream->is_alive()) next.run();
  ++stream->done;
}

std::size_t padded(std::size_t size) { return (size + 3) / 4 * 4; }

}  // namespace

std::unique_lock<std::recursive_mutex> lock() {
  static auto* const mutex = new std::recursive_mutex;
  return std::unique_lock(*mutex);
}

state& now() {
  if (instance() == nullptr) boot();
  return *instance();
}

void boot(const machine& wanted) {
  const auto held = lock();
  delete std::exchange(instance(), new state);
  instance()->spec = wanted;
  for (int device = 0; device < wanted.devices; ++device) instance()->contexts.emplace_back().device = device;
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
  if (context.id == 0) context = {device, now().next_id++, {}, nullptr, {}};
  return &context;
}

owned here() {
  if (current() == nullptr || current()->id == 0) {
    violation("a call with no running context");
    set_device(std::max(current_device(), 0));
  }
  return {current(), current()->id};
}

void set_device(int device) {
  const auto held = lock();
  now().stacks[std::this_thread::get_id()] = {start(device)};
}

int current_device() {
  const auto held = lock();
  return current() != nullptr ? current()->device : -1;
}

void reset_device() {
  const auto held = lock();
  finish_all();
  current()->id = 0;
}

CUstream new_stream() {
  const auto held = lock();
  CUstream_st& made = now().streams.emplace_back();
  static_cast<owned&>(made) = here();
  made.id = now().next_id++;
  return &made;
}

CUstream real_stream(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
    CUcontext context = here().context;
    CUstream& made =
        stream == CU_STREAM_PER_THREAD ? context->per_thread[std::this_thread::get_id()] : context->legacy;
    return made != nullptr ? made : made = new_stream();
  }
  if (stream->is_alive()) return stream;
  violation("a dead stream");
  return nullptr;
}

std::byte* new_memory(std::size_t size, CUmemorytype type) {
  const auto held = lock();
  allocation made{here(), std::vector<std::byte>(size), type, now().next_id++};
  std::byte* const address = made.bytes.data();
  now().memory.emplace(address, std::move(made));
  return address;
}

allocation* allocation_at(const void* address, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(address);
  const auto after = now().memory.upper_bound(first);
  if (after == now().memory.begin()) return nullptr;
  auto& [begin, found] = *std::prev(after);
  return found.is_alive() && first + size <= begin + found.bytes.size() ? &found : nullptr;
}

void enqueue(CUstream real, operation next) {
  // The legacy stream and the threads' own default streams wait for each other.
  for (const auto& [thread, own] : real->context->per_thread) {
    if (real == real->context->legacy && !own->queue.empty()) real->queue.push_back({nullptr, own->tail()});
    if (real == own && real->context->legacy != nullptr)
      own->queue.push_back({nullptr, real->context->legacy->tail()});
  }
  real->queue.push_back(std::move(next));
  if (now().spec.eager) run_until(real->tail());
}

CUresult submit(CUstream stream, const std::function<void(CUstream)>& step) {
  CUstream real = real_stream(stream);
  if (real == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (real->capture != nullptr) {
    real->capture->steps.push_back(step);
  } else {
    step(real);
  }
  return CUDA_SUCCESS;
}

void run_until(mark wanted) {
  for (std::vector<mark> goals{wanted}; !goals.empty();) {
    const mark goal = goals.back();
    if (is_done(goal)) {
      goals.pop_back();
    } else if (const mark first = goal.stream->queue.front().after; !is_done(first)) {
      goals.push_back(first);
    } else {
      run_next(goal.stream);
    }
  }
}

void launch(CUstream stream, std::function<void()> kernel) {
  const auto held = lock();
  submit(stream, [kernel = std::move(kernel)](CUstream real) { enqueue(real, {kernel, {}}); });
}

void finish(CUstream stream) {
  const auto held = lock();
  if (CUstream real = real_stream(stream)) run_until(real->tail());
}

void finish_all(unsigned seed) {
  const auto held = lock();
  for (std::mt19937 random(seed);;) {
    std::vector<CUstream> ready;
    for (CUstream_st& each : now().streams) {
      if (!each.queue.empty() && is_done(each.queue.front().after)) ready.push_back(&each);
    }
    if (ready.empty()) return;
    run_next(ready[random() % ready.size()]);
  }
}

void begin_capture(CUstream stream) {
  const auto held = lock();
  real_stream(stream)->capture = &now().graphs.emplace_back();
}

CUgraph end_capture(CUstream stream) {
  const auto held = lock();
  return std::exchange(real_stream(stream)->capture, nullptr);
}

void replay(CUgraph graph, CUstream stream) {
  const auto held = lock();
  for (const auto& step : graph->steps) step(real_stream(stream));
}

void destroy(CUgraph graph) {
  const auto held = lock();
  finish_all();
  for (CUuserObject object : std::exchange(graph->objects, {})) {
    object->destroy(object->data);
    delete object;
    --now().resources;
  }
}

void load(const module& added) {
  const auto held = lock();
  now().modules.insert(&added);
}

void unload(const module& removed) {
  const auto held = lock();
  finish_all();
  now().modules.erase(&removed);
  for (CUctx_st& context : now().contexts) {
    if (const auto bank = context.banks.extract(&removed)) now().memory.at(bank.mapped()).born_in = 0;
  }
}

CUresult address_of(const void* shadow, void** address, std::size_t* size) {
  const auto held = lock();
  ++now().calls["look-up"];
  if (now().until_failure > 0 && --now().until_failure == 0) return CUDA_ERROR_UNKNOWN;
  for (const module* each : now().modules) {
    const auto wanted = std::find_if(each->variables.begin(), each->variables.end(),
                                     [&](const variable& candidate) { return candidate.shadow == shadow; });
    if (wanted == each->variables.end()) continue;
    if (each->status != CUDA_SUCCESS) return each->status;
    if (each->without_code_on == here().context->device) return CUDA_ERROR_NO_BINARY_FOR_GPU;

    std::vector<std::byte> image;
    std::size_t offset = 0;
    for (const variable& member : each->variables) {
      if (&member == &*wanted) offset = image.size();
      image.insert(image.end(), member.initial.begin(), member.initial.end());
      image.resize(padded(image.size()));
    }
    std::byte*& bank = here().context->banks[each];
    if (bank == nullptr)
      std::memcpy(bank = new_memory(image.size(), CU_MEMORYTYPE_DEVICE), image.data(), image.size());
    *address = bank + offset;
    if (size != nullptr) *size = wanted->initial.size();
    return CUDA_SUCCESS;
  }
  return static_cast<CUresult>(13);  // cudaErrorInvalidSymbol
}

int fail_call(int count) {
  const auto held = lock();
  return std::exchange(now().until_failure, count);
}

int calls(const std::string& function) {
  const auto held = lock();
  int total = 0;
  for (const auto& [name, count] : now().calls) total += function.empty() || name == function ? count : 0;
  return total;
}

int resources() { return lock(), now().resources; }
int events() { return lock(), static_cast<int>(now().events.size()); }
std::vector<std::string> violations() { return lock(), now().violations; }

}  // namespace fake
