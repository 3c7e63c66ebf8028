// The library's whole view of the operating system. An *image* is an executable or a shared library in this
// process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "../pointers.hpp"

namespace CUCONST_LIB {
namespace os {

struct image_span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::string path;           // empty for the executable
  bool is_permanent = false;  // it cannot be unloaded; any other image is a *plug-in*

  bool has(const volatile void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin;
  }
};

// Memory outside every image gets a span of one byte with no path.
image_span image_around(const volatile void* address);

// Keeps the image loaded while the result lives, if it is still there. Taking and dropping a pin both need
// the dynamic loader's lock, under which plug-ins register, so the caller must hold no lock or turn.
using pin = token;
pin pin_image(const std::string& path);

// The same for good.
void keep_loaded(const std::string& path);

// Opens a library for good. Null if there is none.
void* open_library(const char* name);
void* function_in(void* library, const char* name);

// The table of the first engine in the process, which is `own` if there is none yet. That engine's image
// stays loaded.
const cuconst_table* first_engine(const cuconst_table& own);

// Whether the process also has an engine of another version, which it cannot join. Then this one may not
// write.
bool has_rival();
constexpr const char* rivalry =
    "this process has two cuconst registries, because one of its libraries has another version of cuconst, "
    "so a write would miss some copies; build them all with the same one";

// Whether the linker can hand the library every kernel launch. Windows' cannot.
constexpr bool sees_launches = !CUCONST_DETAIL_IS_WINDOWS;

// Windows holds a lock while a DLL's static objects are made or destroyed, and calling the GPU under it can
// hang. This says whether the thread has that lock.
bool loader_forbids_gpu();

// At exit, Windows ends all other threads before it destroys the DLLs' static objects. What those threads had
// locked stays locked.
bool has_killed_other_threads();

// Whether the host can read this byte, without trying to.
bool is_readable(const volatile void* address);

// The text at a pointer that may be anything, a device address for one. Empty unless it can be read and ends
// soon.
inline std::string_view name_at(const char* text) {
  constexpr std::size_t longest = 1024;
  constexpr std::size_t smallest_page = 4096;
  for (std::size_t length = 0; length < longest; ++length) {
    const bool is_new_page =
        length == 0 || reinterpret_cast<std::uintptr_t>(text + length) % smallest_page == 0;
    if (is_new_page && !is_readable(text + length)) break;
    if (text[length] == 0) return {text, length};
  }
  return {};
}

// The pointer at such an address, or null.
inline const void* pointer_at(const void* address) {
  const bool is_there = number(address) % alignof(void*) == 0 && is_readable(address);
  return is_there ? *static_cast<const void* const*>(address) : nullptr;
}

// The value of an environment variable, or nothing.
std::string setting(const char* name);

// Zero is no thread.
std::uintptr_t this_thread();

// Lets other threads run for a moment.
void pause();

// A forked child has only the thread that forked, so locks must be in a known state then.
void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace os
}  // namespace CUCONST_LIB
