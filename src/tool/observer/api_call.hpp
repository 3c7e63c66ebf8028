// One call of the CUDA API, as CUPTI shows it, and the handlers that say what each function means for the
// copies. CUPTI passes a call's arguments as a C struct with one member for each. The handlers name functions
// and argument types themselves, so that an observer built with one toolkit's headers also follows a later
// toolkit's calls.
#pragma once

#include <cstring>
#include <string_view>
#include <tuple>
#include <vector>

#include "tool/observer/process.hpp"

namespace cuconst::tool::observer {

// What a thread's current call has made inside the driver.
struct thread_state {
  caller who;
  handle new_graph = nullptr;
  handle new_node = nullptr;  // work on a stream that made a node was captured, and did not run
  std::uint64_t began_at = clock::no_limit;  // work_order::now
};

struct api_call {
  observed_process& process;
  thread_state& thread;
  handle context;
  const void* packed;
  const char* function = "";
  bool null_is_per_thread = false;  // as a stream
  int status = 0;

  // The first arguments, given their types.
  template <class... Types>
  std::tuple<Types...> arguments() const {
    std::size_t offset = 0;
    return {next<Types>(offset)...};
  }

  template <class T = handle>
  T first() const {
    return std::get<0>(arguments<T>());
  }

  stream_name stream_named(handle id) const;
  bool is_captured(handle stream_id) const;

  // Performs work that was put on a stream, or keeps it if the stream is being captured.
  void submit(const work& what, handle stream_id) const;
  // Performs a copy on the default stream that is complete when the call returns.
  void submit_and_wait(const transfer& what) const;
  // The call has waited for what was queued when it began.
  void wait_for(handle stream_id) const;
  void wait_for_context(handle which) const;

 private:
  template <class T>
  T next(std::size_t& offset) const {
    constexpr std::size_t size = sizeof(T);  // NOLINT(bugprone-sizeof-expression): pointers are meant
    offset = (offset + alignof(T) - 1) / alignof(T) * alignof(T) + size;
    T value;
    std::memcpy(&value, static_cast<const char*>(packed) + offset - size, size);
    return value;
  }
};

// All that matters about one of the calls that loops are made of. backlog.hpp says what this is for.
struct routine_call {
  enum class form { launch, upload, look_up };

  form kind;
  std::uint64_t target;  // a kernel's handle or a device address
  handle stream = nullptr;
  std::uint64_t source = 0;
  std::uint64_t size = 0;
};

struct call_handler {
  // Separated by spaces, and without the endings of the per-thread stream forms or of the runtime's versions.
  std::string_view functions;
  void (*apply)(const api_call&);  // may be null
  // Most handlers apply once the call has succeeded. A handle is forgotten before it can be given out again.
  bool before_the_call = false;
  void (*on_failure)(const api_call&) = nullptr;
  routine_call (*as_routine)(const api_call&) = nullptr;  // it may not look at the process
};

inline call_handler routine(call_handler handler, routine_call (*describe)(const api_call&)) {
  handler.as_routine = describe;
  return handler;
}

std::vector<call_handler> handlers_for_handles();
std::vector<call_handler> handlers_for_streams();
std::vector<call_handler> handlers_for_order();
std::vector<call_handler> handlers_for_graphs();
std::vector<call_handler> handlers_for_refused_calls();

// Null if the function does not matter. One that might, and is not known, leaves the run unjudged.
const call_handler* handler_for(std::string_view function);

inline bool is_per_thread_form(std::string_view function) {
  return ends_with(function, "_ptds") || ends_with(function, "_ptsz");
}

}  // namespace cuconst::tool::observer
