// With `ld --wrap=f`, an image's calls to f arrive at __wrap_f, and __real_f is the runtime's own. link.flags
// lists the calls. The wrappers are linked into each executable and shared library, because only there can
// they reach its own runtime. They say what a call's arguments mean, and the engine decides what to do.
//
// Windows has no such option. There include/cuconst/detail/windows_calls.hpp renames the calls that it can
// see.
#pragma once

#include <cstring>
#include <cuconst/detail/calls.hpp>

#include "../shortcuts.hpp"

#if !CUCONST_DETAIL_IS_WINDOWS
#include <dlfcn.h>
#endif

// CUCONST_WRAP(name, (parameters), body) defines a wrapper, in whose body `real` is the runtime's function.
// The name must be made by pasting, since the runtime's headers may have it as a macro. Define every wrapper
// so: in a stripped file, `cuconst check` knows one by its taking that function's address first of all.
//
// A wrapper is weak, so that a link may have both cuconst.cpp and the stub library. So is its reference to
// the runtime, because no runtime has all these calls, and an image may have no runtime at all. A weak
// reference takes nothing from a static library, so link.flags asks for one function that the wrappers never
// call.
#if CUCONST_DETAIL_IS_WINDOWS
// Some of the calls are deprecated.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#elif defined(_MSC_VER)
#pragma warning(disable : 4996)
#else
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
#define CUCONST_WEAK
#define CUCONST_IMPORT(alias, prefix, name, parameters, arguments) \
  extern "C" status name parameters;                               \
  inline status alias parameters { return name arguments; }
#define CUCONST_WRAP(name, parameters, ...)                 \
  extern "C" status name parameters;                        \
  extern "C" status __wrap_##name parameters {              \
    [[maybe_unused]] status(*const real) parameters = name; \
    __VA_ARGS__;                                            \
  }
#else
#define CUCONST_WEAK __attribute__((weak, used, visibility("hidden")))
#define CUCONST_OR_OPENED(function, name) \
  ((function) != nullptr ? (function) : reinterpret_cast<decltype(&(function))>(open_function(name)))
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define CUCONST_IMPORT(alias, prefix, name, parameters, arguments) \
  extern "C" __attribute__((weak, visibility("default")))          \
  status cuconst_##alias parameters __asm__(#prefix #name);        \
  inline status alias parameters { return CUCONST_OR_OPENED(cuconst_##alias, #name) arguments; }
// NOLINTEND(bugprone-macro-parentheses)
#define CUCONST_WRAP(name, parameters, ...)                                                \
  extern "C" __attribute__((weak, visibility("default"))) status __real_##name parameters; \
  extern "C" CUCONST_WEAK status __wrap_##name parameters {                                \
    [[maybe_unused]] const auto real = CUCONST_OR_OPENED(__real_##name, #name);            \
    __VA_ARGS__;                                                                           \
  }
#endif

// Calls X(the runtime's prefix, the ending of a call without a stream, that of one with, stream 0) for a file
// with the legacy default stream, and for one built with a stream for each thread.
#if CUCONST_DETAIL_IS_AMD
#define CUCONST_RUNTIME_MAJOR HIP_VERSION_MAJOR
#define CUCONST_FOR_RUNTIME(X) X(hip)
#define CUCONST_FOR_RUNTIME_STREAMS(X) X(hip, , , legacy) X(hip, _spt, _spt, per_thread)
#else
#define CUCONST_RUNTIME_MAJOR (CUDART_VERSION / 1000)
#define CUCONST_FOR_RUNTIME(X) X(cuda)
#define CUCONST_FOR_RUNTIME_STREAMS(X) X(cuda, , , legacy) X(cuda, _ptds, _ptsz, per_thread)
#define CUCONST_FOR_DRIVER_STREAMS(X) X(cu, , , legacy_of_driver) X(cu, _ptds, _ptsz, per_thread_of_driver)
#endif

#define CUCONST_LIST(...) __VA_ARGS__

namespace CUCONST_LIB {
namespace wrappers {

using std::size_t;
using status = cuconst::detail::gpu_status;
using stream_t = cuconst::detail::gpu_stream;
using direction_t = cuconst::detail::gpu_direction;
constexpr status success = {};

using cuconst::detail::serving_table;

// Keeping the pointer saves a call to another library.
inline cuconst_shortcuts& shortcuts() {
  static std::atomic<void*> known{nullptr};
  void* const found = known.load(std::memory_order_acquire);
  return *static_cast<cuconst_shortcuts*>(found != nullptr ? found : known = serving_table().shortcuts);
}

inline bool may_be_in_site(const void* address) { return shortcuts().may_be_in_site(number(address)); }

// What stream 0 means to a call, and whether it is the runtime's, which has a last error.
enum family { legacy, per_thread, legacy_of_driver, per_thread_of_driver };

inline cuconst_route route(family of, int how, stream_t stream = nullptr) {
  const bool is_per_thread = of == per_thread || of == per_thread_of_driver;
  return {is_per_thread ? cuconst::detail::named_stream<true>(stream)
                        : cuconst::detail::named_stream<false>(stream),
          how, &CUCONST_DETAIL_IMAGE};
}

#if !CUCONST_DETAIL_IS_WINDOWS
// With --as-needed, a linker drops a shared library that only weak references need. So this opens it, by the
// image's own search path.
__attribute__((cold)) inline void* open_function(const char* name) {
  std::string library =
      (CUCONST_DETAIL_IS_AMD ? "libamdhip64.so." : "libcudart.so.") + std::to_string(CUCONST_RUNTIME_MAJOR);
  if (!CUCONST_DETAIL_IS_AMD && std::strstr(name, "cuda") == nullptr) library = "libcuda.so.1";
  void* const opened = dlopen(library.c_str(), RTLD_NOW);
  if (void* const function = opened != nullptr ? dlsym(opened, name) : nullptr) return function;
  warn_once(name, std::string("error: the program calls ") + name +
                      ", but is not linked with a library that has it");
  return reinterpret_cast<void*>(+[] { return static_cast<status>(code::no_function); });
}
#endif

// The calls that the wrappers make of their own accord.
#define CUCONST_OWN_CALLS(api)                                                                              \
  CUCONST_IMPORT(get_last_error, , api##GetLastError, (), ())                                               \
  CUCONST_IMPORT(peek_at_last_error, , api##PeekAtLastError, (), ())                                        \
  CUCONST_IMPORT(get_device_count, , api##GetDeviceCount, (int* count), (count))                            \
  CUCONST_IMPORT(get_runtime_version, , api##RuntimeGetVersion, (int* version), (version))                  \
  CUCONST_IMPORT(real_symbol_address, __real_, api##GetSymbolAddress, (void** address, const void* symbol), \
                 (address, symbol))                                                                         \
  CUCONST_IMPORT(real_symbol_size, __real_, api##GetSymbolSize, (size_t * size, const void* symbol),        \
                 (size, symbol))                                                                            \
  CUCONST_IMPORT(real_memcpy, __real_, api##Memcpy,                                                         \
                 (void* to, const void* from, size_t count, direction_t kind), (to, from, count, kind))
CUCONST_FOR_RUNTIME(CUCONST_OWN_CALLS)

// Some calls gained or lost an argument in CUDA 13. The stub library may have been built with another
// toolkit, so their wrappers take the longer list and ask. An argument that the caller did not pass is
// harmless.
inline bool is_cuda_13() {
  int version = 0;
  return !CUCONST_DETAIL_IS_AMD && get_runtime_version(&version) == success && version >= 13000;
}

// Returns the code as the runtime would. Many programs look only at its last error, which no call sets, so
// this makes a harmless call that fails in the same way, or else as for a bad symbol.
inline status noted(int code, family of = legacy) {
  if (code == 0) return success;
  if (of == legacy_of_driver || of == per_thread_of_driver)
    return static_cast<status>(code == code::invalid_symbol ? code::illegal_state : code);
  size_t size = 0;
  if (code == code::invalid_value) {
    static_cast<void>(get_device_count(nullptr));
  } else if (code == code::invalid_direction) {
    static_cast<void>(real_memcpy(&size, &code, 1, static_cast<direction_t>(7)));
  } else {
    static_cast<void>(
        real_symbol_size(&size, reinterpret_cast<const void*>(std::uintptr_t{CUCONST_NO_SYMBOL})));
  }
  return static_cast<status>(code);
}

}  // namespace wrappers
}  // namespace CUCONST_LIB
