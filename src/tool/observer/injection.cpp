// The observer's entry point. When a process first uses CUDA, the driver loads the library that
// CUDA_INJECTION64_PATH names and calls InitializeInjection, which asks CUPTI for a callback around each call
// that has a handler. The observer makes no CUDA call. If anything goes wrong it says so in the journal and
// stops watching, and the program runs on.
#include <cupti_callbacks.h>
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "tool/observer/backlog.hpp"
#include "tool/observer/cupti_search.hpp"

namespace cuconst::tool::observer {
namespace {

// Above any function's number. CUPTI refuses the numbers that it does not know.
constexpr CUpti_CallbackId callback_id_limit = 2048;

struct watched_function {
  const call_handler* handler = nullptr;
  bool is_per_thread_form = false;
};

// It is never destroyed, because CUDA calls go on while the process exits.
struct session {
  explicit session(const char* folder) : log(folder) {}

  journal log;
  observed_process process{log};
  backlog later;
  std::vector<watched_function> driver_handlers{callback_id_limit};
  std::vector<watched_function> runtime_handlers{callback_id_limit};
  std::atomic<std::uint64_t> threads{0};
  alignas(64) std::mutex mutex;  // in a cache line of its own
};

std::atomic<bool> watching{false};
thread_local thread_state this_thread;

void report_unjudged(session& in, const std::string& cause) {
  in.log.add_unjudged(std::string(program_invocation_short_name) + " " + cause);
}

// A step takes less time than it takes to put a thread to sleep and wake it.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  constexpr int tries = 200;
  std::unique_lock lock(mutex, std::defer_lock);
  for (int each = 0; each < tries; ++each) {
    if (lock.try_lock()) return lock;
  }
  lock.lock();
  return lock;
}

// A failure ends the watching, and never reaches the program.
template <class Step>
void guarded(session& in, Step step) {
  const int programs_errno = errno;
  try {
    step();
  } catch (const std::exception& failure) {
    const std::lock_guard lock(in.mutex);
    if (watching.exchange(false))
      report_unjudged(in, std::string("was not watched to its end: ") + failure.what());
  }
  errno = programs_errno;
}

// Runs a guarded step under the lock, after all earlier calls have been judged.
template <class Step>
void in_turn(session& in, Step step) {
  guarded(in, [&] {
    const std::unique_lock lock = lock_eagerly(in.mutex);
    if (!watching) return;
    in.later.catch_up(in.process);
    step();
  });
}

// Says whether there was a backlog.
bool catch_up(session& in) {
  if (in.later.is_empty()) return false;
  in_turn(in, [] {});
  return true;
}

void* keep_catching_up(void* state) {
  session& in = *static_cast<session*>(state);
  while (watching) std::this_thread::sleep_for(std::chrono::milliseconds(catch_up(in) ? 1 : 8));
  return nullptr;
}

// The backlog is judged beside the program, on a thread that takes none of its signals. If there is no thread
// to be had, a call that finds the backlog full does that.
void start_judge(session& in) {
  sigset_t all;
  sigset_t programs;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &programs);
  pthread_t judge;
  if (pthread_create(&judge, nullptr, keep_catching_up, &in) == 0) pthread_detach(judge);
  pthread_sigmask(SIG_SETMASK, &programs, nullptr);
}

// A signal handler that calls CUDA or exit may have interrupted this thread in the observer, with a lock
// held.
bool can_enter(session& in) {
  if (watching && callback_frame != nullptr) {
    watching = false;
    in.log.totals().cut_short = 1;
  }
  return watching;
}

void on_call(session& in, const watched_function& function, const CUpti_CallbackData& data) {
  const call_handler& handler = *function.handler;
  const bool entering = data.callbackSite == CUPTI_API_ENTER;
  // Success is 0 for the driver and for the runtime.
  const int status = entering ? 0 : *static_cast<const int*>(data.functionReturnValue);
  if ((status == 0 ? handler.apply : handler.on_failure) == nullptr) return;

  thread_state& thread = this_thread;
  if (entering) thread = {thread.who};
  if (entering && handler.as_routine == nullptr) {
    // The call may wait, and that covers the work in the backlog.
    catch_up(in);
    thread.began_at = in.process.order.now();
  }
  if (status == 0 && entering != handler.before_the_call) return;

  if (thread.who.thread == 0) thread.who.thread = ++in.threads;
  const api_call call{
      in.process, thread, data.context, data.functionParams, data.functionName, function.is_per_thread_form,
      status};
  if (status != 0) return in_turn(in, [&] { handler.on_failure(call); });
  bool is_put_off = false;
  guarded(in, [&] { is_put_off = in.later.put_off(handler, call); });
  if (!is_put_off) in_turn(in, [&] { in.later.judge(handler, call); });
}

void on_resource(observed_process& process, CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) return process.end_context(data.context);
  const auto& graph = *static_cast<const CUpti_GraphData*>(data.resourceDescriptor);
  if (id == CUPTI_CBID_RESOURCE_GRAPH_CREATED) this_thread.new_graph = graph.graph;
  if (id == CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING) process.recorded.destroy(graph.graph);
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
    process.recorded.add_node(graph.graph, graph.node);
    this_thread.new_node = graph.node;
  }
}

void CUPTIAPI on_callback(void* state, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  session& in = *static_cast<session*>(state);
  if (!can_enter(in) || data == nullptr || id >= callback_id_limit) return;
  callback_frame = __builtin_frame_address(0);
  const auto& handlers = domain == CUPTI_CB_DOMAIN_DRIVER_API ? in.driver_handlers : in.runtime_handlers;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
    in_turn(in, [&] { on_resource(in.process, id, resource); });
  } else if (handlers[id].handler != nullptr) {
    on_call(in, handlers[id], *static_cast<const CUpti_CallbackData*>(data));
  }
  callback_frame = nullptr;
}

#define CUCONST_FIND(library, function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

CUptiResult subscribe(session& in, void* cupti) {
  const auto start = CUCONST_FIND(cupti, cuptiSubscribe);
  const auto enable = CUCONST_FIND(cupti, cuptiEnableCallback);
  const auto name_of = CUCONST_FIND(cupti, cuptiGetCallbackName);
  if (start == nullptr || enable == nullptr || name_of == nullptr) return CUPTI_ERROR_NOT_COMPATIBLE;
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult result = start(&subscriber, on_callback, &in);
  const auto watch = [&](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    if (result == CUPTI_SUCCESS) result = enable(1, subscriber, domain, id);
  };
  for (const auto& [domain, handlers] : {std::pair(CUPTI_CB_DOMAIN_DRIVER_API, &in.driver_handlers),
                                         std::pair(CUPTI_CB_DOMAIN_RUNTIME_API, &in.runtime_handlers)}) {
    for (CUpti_CallbackId id = 1; result == CUPTI_SUCCESS && id < callback_id_limit; ++id) {
      const char* name = nullptr;
      if (name_of(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      (*handlers)[id] = {handler_for(name), is_per_thread_form(name)};
      if ((*handlers)[id].handler != nullptr) watch(domain, id);
    }
  }
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_GRAPH_CREATED,
                        CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED}) {
    watch(CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  return result;
}

// Returns why the process cannot be watched, or nothing.
std::string attach(session& in) {
  std::string cause =
      "CUPTI (libcupti.so) was not found; "
      "install it with the CUDA toolkit, or put its folder in LD_LIBRARY_PATH";
  for (const std::string& path : cupti_candidates(loaded_libraries(), CUCONST_TOOLKIT_ROOT)) {
    void* cupti = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (cupti == nullptr) continue;
    const CUptiResult result = subscribe(in, cupti);
    if (result == CUPTI_SUCCESS) return {};
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
      return "another profiler or debugger holds CUPTI, which serves one tool at a time; run without it";
    }
    const auto describe = CUCONST_FIND(cupti, cuptiGetResultString);
    const char* text = "an unknown error";
    if (describe != nullptr) describe(result, &text);
    cause = path + " failed with " + text + "; put a CUPTI that suits this driver in LD_LIBRARY_PATH";
  }
  return cause;
}

void start() {
  const char* folder = std::getenv(journal_variable);
  if (folder == nullptr) return;
  static session& in = *new session(folder);
  if (!in.log.is_open()) return;
  const std::string why_not = attach(in);
  if (!why_not.empty()) return report_unjudged(in, "was not watched: " + why_not);
  in.log.totals().processes = 1;
  // A forked child cannot use its parent's CUDA, and may have been copied while the lock was held.
  pthread_atfork(nullptr, nullptr, [] { watching = false; });
  std::atexit([] {
    if (can_enter(in)) in_turn(in, [] { in.later.close(in.process); });
  });
  watching = true;
  start_judge(in);
}

}  // namespace
}  // namespace cuconst::tool::observer

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static std::atomic<bool> started{false};
  try {
    if (!started.exchange(true)) cuconst::tool::observer::start();
  } catch (const std::exception&) {
    // Only memory can have run out. The tool reports that it watched no process.
  }
  return 1;
}
