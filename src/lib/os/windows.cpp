// Engines in different DLLs share no symbol, so they meet in a few bytes of shared memory that are named
// after the process.
#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <atomic>

#include "os.hpp"

static_assert(sizeof(void*) == 8, "cuconst needs 64-bit Windows");

namespace CUCONST_LIB {
namespace os {
namespace {

// Other versions of the library read and write this, so it never changes. It starts as zeros.
struct meeting_place {
  std::atomic<const cuconst_table*> first;
  std::atomic<int> is_rivalled;
};

std::atomic<meeting_place*> met_at{nullptr};

// A process's number is reused, but not together with the time of its start. The handle stays open for good.
meeting_place* open_meeting_place(unsigned vendor) {
  FILETIME start{};
  FILETIME ignored{};
  GetProcessTimes(GetCurrentProcess(), &start, &ignored, &ignored, &ignored);
  const std::string name = "cuconst-table-" + std::to_string(vendor) + "-" +
                           std::to_string(GetCurrentProcessId()) + "-" + std::to_string(start.dwLowDateTime);
  const HANDLE memory = CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                           sizeof(meeting_place), name.c_str());
  return static_cast<meeting_place*>(memory != nullptr ? MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0)
                                                       : nullptr);
}

// Null if there is none.
HMODULE module_around(const volatile void* address, DWORD how) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how,
                     static_cast<const wchar_t*>(const_cast<const void*>(address)), &module);
  return module;
}

// Paths are kept in UTF-8, because no code page has every letter.
constexpr int longest_path = 32768;

std::string path_of(HMODULE module) {
  std::wstring wide(longest_path, 0);
  wide.resize(GetModuleFileNameW(module, wide.data(), longest_path));
  std::string path(3 * wide.size(), 0);
  path.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), path.data(),
                                  static_cast<int>(path.size()), nullptr, nullptr));
  return path;
}

std::wstring widened(const std::string& path) {
  const int size = static_cast<int>(path.size());
  std::wstring wide(path.size(), 0);
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, path.data(), size, wide.data(), size));
  return wide;
}

// They are set before the engine's first use.
std::atomic<CRITICAL_SECTION*> loader_lock{nullptr};
std::atomic<BOOLEAN (*)()> is_shutdown_in_progress{nullptr};

// By name, so that cuconst.cpp needs no import library.
void look_into_loader() {
  const HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
  is_shutdown_in_progress = reinterpret_cast<BOOLEAN (*)()>(function_in(ntdll, "RtlDllShutdownInProgress"));
  // No documented call tells who has the lock. Debuggers find it here, in the process's environment block.
  constexpr std::size_t offset = 0x110;
  const char* const block = reinterpret_cast<const char* (*)()>(function_in(ntdll, "RtlGetCurrentPeb"))();
  loader_lock = *reinterpret_cast<CRITICAL_SECTION* const*>(block + offset);
}

}  // namespace

image_span image_around(const volatile void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  // Its headers would give its size too, but another thread may be unloading it.
  const HMODULE module = module_around(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  if (module == nullptr) return {wanted, wanted + 1, "", false};
  const auto begin = reinterpret_cast<std::uintptr_t>(module);
  std::uintptr_t end = begin;
  MEMORY_BASIC_INFORMATION pages{};
  while (VirtualQuery(reinterpret_cast<void*>(end), &pages, sizeof pages) != 0 &&
         pages.AllocationBase == module)
    end += pages.RegionSize;
  const bool is_executable = module == GetModuleHandleW(nullptr);
  return {begin, end, is_executable ? "" : path_of(module), is_executable};
}

pin pin_image(const std::string& path) {
  if (path.empty()) return nullptr;
  HMODULE module = nullptr;
  if (GetModuleHandleExW(0, widened(path).c_str(), &module) != 0) return pin(module, FreeLibrary);
  // It may be half unloaded. Wait until it is gone, and its copies with it.
  EnterCriticalSection(loader_lock);
  LeaveCriticalSection(loader_lock);
  return nullptr;
}

void keep_loaded(const std::string& path) {
  HMODULE module = nullptr;
  if (!path.empty()) GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, widened(path).c_str(), &module);
}

// Only in the system's folder, so that a file of that name beside a document is never run.
void* open_library(const char* name) { return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32); }

void* function_in(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

const cuconst_table* first_engine(const cuconst_table& own) {
  look_into_loader();
  static meeting_place nowhere;
  meeting_place* place = open_meeting_place(own.vendor);
  if (place == nullptr) {
    warn("error: Windows refuses the shared memory in which this process's cuconst registries meet (error " +
         std::to_string(GetLastError()) + "), so a write might miss some copies");
    (place = &nowhere)->is_rivalled = 1;
  }
  met_at = place;

  const cuconst_table* first = nullptr;
  if (place->first.compare_exchange_strong(first, &own)) first = &own;
  if (first->version != own.version) {
    if (place->is_rivalled.exchange(1) == 0) warn(std::string("error: ") + rivalry);
    first = &own;
  }
  module_around(first, GET_MODULE_HANDLE_EX_FLAG_PIN);
  return first;
}

bool has_rival() {
  const meeting_place* place = met_at;
  return place != nullptr && place->is_rivalled != 0;
}

bool loader_forbids_gpu() {
  return reinterpret_cast<std::uintptr_t>(loader_lock.load()->OwningThread) == this_thread();
}

bool has_killed_other_threads() { return is_shutdown_in_progress.load()() != 0; }

bool is_readable(const volatile void* address) {
  MEMORY_BASIC_INFORMATION page{};
  return VirtualQuery(const_cast<const void*>(address), &page, sizeof page) != 0 &&
         page.State == MEM_COMMIT && (page.Protect & (PAGE_NOACCESS | PAGE_GUARD)) == 0;
}

std::string setting(const char* name) {
  char value[256] = "";  // no setting that is read here is longer
  GetEnvironmentVariableA(name, value, sizeof value);
  return value;
}

std::uintptr_t this_thread() { return GetCurrentThreadId(); }

void pause() { SwitchToThread(); }

void around_fork(void (*)(), void (*)(), void (*)()) {}

}  // namespace os
}  // namespace CUCONST_LIB
