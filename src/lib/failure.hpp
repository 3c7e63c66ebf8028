// How the library's own code fails, and how it warns. A failure never leaves the library: api/table.cpp turns
// it into a code and a message.
#pragma once

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include <cuconst/detail/abi.h>
#include <cuconst/detail/config.hpp>

// The namespace is hidden, so that two versions of the library in one process never mix their code.
#define CUCONST_LIB cuconst_lib CUCONST_DETAIL_HIDDEN

namespace CUCONST_LIB {

// The error codes that the library gives of its own accord. They are the GPU runtime's.
namespace code {
enum : int {
  invalid_value = 1,
  out_of_memory = 2,
  exiting = 4,
  invalid_symbol = 13,
  invalid_direction = 21,
  no_driver = 35,
  no_device = 100,
  no_code = 209,
  no_function = 302,
  invalid_handle = 400,
  illegal_state = 401,
  not_supported = 801,
  capture_forbids = 900,
  capture_is_broken = 901,
  capture_is_elsewhere = 906,
};
}

// Whether the program's call would fail in the same way without the library, so that the code says it all.
inline bool is_runtimes_own(int status) {
  const bool is_about_capture = status >= code::capture_forbids && status <= code::capture_is_elsewhere;
  const bool is_from_a_kernel = status >= 700 && status < 800;
  return status == code::invalid_value || status == code::exiting || status == code::invalid_direction ||
         status == code::no_driver || status == code::no_device || status == code::invalid_handle ||
         is_about_capture || is_from_a_kernel;
}

// A cause is known where it happens and the variable further up, so the message is often made in two steps.
struct failure {
  std::string message;
  int code;
  bool is_whole;
  const std::string* title = nullptr;  // of the variable that it is about, where a call has several
};

// With only the cause.
[[noreturn]] inline void fail_because(std::string cause, int code) {
  throw failure{std::move(cause), code, false};
}

// With the whole message.
[[noreturn]] inline void fail_with(std::string message, int code) {
  throw failure{std::move(message), code, true};
}

// Throws the failure on, as "cannot `what`: cause".
[[noreturn]] inline void rethrow_as(const std::string& what, const failure& cause) {
  fail_with(cause.is_whole ? cause.message : "cannot " + what + ": " + cause.message, cause.code);
}

// One line on standard error.
inline void warn(std::string message) {
  for (char& each : message) {
    if (static_cast<unsigned char>(each) < ' ' || each == '\x7f') each = '?';
  }
  std::fprintf(stderr, "cuconst: %s\n", message.c_str());
}

// The one kind of table by name. containers.hpp says why there is only one.
using name_map = std::unordered_map<std::string, std::size_t>;

// How often warn_once has had each key.
inline name_map& said_already() {
  static auto* const keys = new name_map;
  return *keys;
}

// Says nothing the second time.
inline void warn_once(const std::string& key, const std::string& message) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (said_already()[key]++ == 0) warn(message);
}

// Runs what may not throw, such as the work of a static constructor, and reports its failure.
template <class Action>
void quietly(Action action) noexcept {
  try {
    action();
  } catch (const failure& problem) {
    if (problem.code != code::exiting) warn(problem.message);
  } catch (...) {
    std::fputs("cuconst: out of memory\n", stderr);
  }
}

inline std::uintptr_t number(const volatile void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

}  // namespace CUCONST_LIB
