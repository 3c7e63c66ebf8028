// Engines in different images may share no symbol, so each leaves ELF notes, which the others find in the
// loader's list of images. A note's content is the distance to a variable, which needs no relocation.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "os.hpp"

// Null until this image's engine serves the process.
extern "C" {
__attribute__((used, visibility("hidden"))) std::atomic<const cuconst_table*> cuconst_serving_table{nullptr};
}

// Version 0.2 would call any table that it finds through its own type of note, 2, so this one is 4.
__asm__(R"(
  .pushsection .note.cuconst, "a", %note
  .balign 4
  .long 8, 4, 4
  .asciz "cuconst"
  .long cuconst_serving_table - .
  .popsection
)");

namespace CUCONST_LIB {
namespace os {
namespace {

std::atomic<bool> is_rivalled{false};

// Calls visit(image) until it returns true. No image comes or goes meanwhile, and no other thread does the
// same.
template <class Visit>
void for_each_image(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* image, std::size_t,
                     void* data) { return (*static_cast<Visit*>(data))(*image) ? 1 : 0; },
                  &visit);
}

// The table of the image's engine, if that serves the process. Notes of even types lead to one.
const cuconst_table* serving_table(const dl_phdr_info& image) {
  for (int i = 0; i < image.dlpi_phnum; ++i) {
    const auto& segment = image.dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    const std::size_t mask = segment.p_align == 8 ? 7 : 3;
    char* const notes = reinterpret_cast<char*>(image.dlpi_addr + segment.p_vaddr);
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      ElfW(Nhdr) note;
      std::memcpy(&note, notes + at, sizeof note);
      const std::size_t name = at + sizeof note;
      const std::size_t content = (name + note.n_namesz + mask) & ~mask;
      at = (content + note.n_descsz + mask) & ~mask;
      if (at > segment.p_memsz || note.n_type % 2 != 0 || note.n_namesz != 8 || note.n_descsz < 4) continue;
      if (std::memcmp(notes + name, "cuconst", 8) != 0) continue;
      std::int32_t distance = 0;
      std::memcpy(&distance, notes + content, sizeof distance);
      return *reinterpret_cast<std::atomic<const cuconst_table*>*>(notes + content + distance);
    }
  }
  return nullptr;
}

}  // namespace

image_span image_around(const volatile void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  const char* path = nullptr;
  // What the program started with is listed first, and the loader itself is among that.
  bool is_past_loader = false;
  for_each_image([&](const dl_phdr_info& image) {
    is_past_loader |= image.dlpi_addr == getauxval(AT_BASE) && image.dlpi_addr != 0;
    begin = UINTPTR_MAX;
    end = 0;
    for (int i = 0; i < image.dlpi_phnum; ++i) {
      const auto& segment = image.dlpi_phdr[i];
      const std::uintptr_t start = image.dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && start < begin) begin = start;
      if (segment.p_type == PT_LOAD && start + segment.p_memsz > end) end = start + segment.p_memsz;
    }
    if (begin <= wanted && wanted < end) path = image.dlpi_name != nullptr ? image.dlpi_name : "";
    return path != nullptr;
  });
  if (path == nullptr) return {wanted, wanted + 1, "", false};
  // A loader that was run by hand has no AT_BASE.
  return {begin, end, path, *path == 0 || (!is_past_loader && getauxval(AT_BASE) != 0)};
}

pin pin_image(const std::string& path) {
  void* handle = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? make_token(handle, [](void* opened) { dlclose(opened); }) : nullptr;
}

void keep_loaded(const std::string& path) {
  if (!path.empty()) dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void* open_library(const char* name) { return dlopen(name, RTLD_NOW | RTLD_NODELETE); }

void* function_in(void* library, const char* name) { return dlsym(library, name); }

const cuconst_table* first_engine(const cuconst_table& own) {
  const cuconst_table* first = nullptr;
  // The outer walk only holds the loader's list, so that two engines cannot both find themselves first.
  for_each_image([&](const dl_phdr_info&) {
    for_each_image([&](const dl_phdr_info& image) {
      const cuconst_table* table = serving_table(image);
      if (table == nullptr || table->vendor != own.vendor) return false;
      if (table->version == own.version) {
        first = table;
      } else if (!is_rivalled.exchange(true)) {
        warn(std::string("error: ") + rivalry + " (the other is in " +
             (*image.dlpi_name == 0 ? "the executable" : image.dlpi_name) + ")");
      }
      return first != nullptr;
    });
    if (first == nullptr) cuconst_serving_table = first = &own;
    return true;
  });
  keep_loaded(image_around(first).path);
  return first;
}

bool has_rival() { return is_rivalled.load(std::memory_order_relaxed); }

bool loader_forbids_gpu() { return false; }
bool has_killed_other_threads() { return false; }

// This call copies its argument, eight bytes, before it objects to the unknown operation -1. So it changes
// nothing, and fails with EFAULT exactly if those bytes cannot be read.
bool is_readable(const volatile void* address) {
  constexpr std::uintptr_t size = 8;
  const std::uintptr_t word = reinterpret_cast<std::uintptr_t>(address) / size * size;
  const int before = errno;
  const bool readable =
      word != 0 && (syscall(SYS_rt_sigprocmask, -1, word, nullptr, size) == 0 || errno != EFAULT);
  errno = before;
  return readable;
}

std::string setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uintptr_t this_thread() { return static_cast<std::uintptr_t>(pthread_self()); }

void pause() { sched_yield(); }

void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace os
}  // namespace CUCONST_LIB
