// The host-only file of a generated program. The fake runtime runs no device code, so with FAKE this listens
// to the registrations: it gives each copy the initial value that its module's PTX has, and finds the copy
// that a kernel reads. The kernel's own file cannot name the placeholder, since `cuconst fix` would take that
// for a write.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <string_view>

void upload(const void* symbol, int value) { cudaMemcpyToSymbol(symbol, &value, sizeof value); }

#ifndef FAKE
const void* placeholder_for(const void*, const char*) { return nullptr; }
#else
#include "fake/runtime.hpp"

namespace {

struct module {
  std::string_view container;
  std::map<std::string, const void*> placeholders;  // by device name
};

struct registrations {
  std::map<void**, module> modules;
  std::map<const void*, void**> kernels;
};

registrations& known() {
  static registrations all;
  return all;
}

// From `.u32 gain = 5;` or `.b8 taps[8] = {5, 0, ...};`. The values are below 256.
int initial_value(std::string_view ptx, const std::string& name) {
  const std::size_t end = ptx.find_first_of("=;", ptx.find(" " + name));
  if (end == std::string_view::npos) std::abort();
  return ptx[end] == ';' ? 0 : std::stoi(std::string(ptx.substr(ptx.find_first_not_of("= {", end), 4)));
}

}  // namespace

const void* placeholder_for(const void* kernel, const char* variable) {
  for (const auto& [name, placeholder] : known().modules.at(known().kernels.at(kernel)).placeholders) {
    // A mangled name ends with an E, and may have another variable's in the module's id.
    const std::size_t at = name.rfind(variable);
    if (at != std::string::npos && name.size() - at <= std::strlen(variable) + 1) return placeholder;
  }
  std::abort();
}

extern "C" {

decltype(__cudaRegisterFatBinary) __real___cudaRegisterFatBinary;
decltype(__cudaRegisterVar) __real___cudaRegisterVar;

void** __wrap___cudaRegisterFatBinary(void* wrapper) {
  const auto* const start = static_cast<const char*>(static_cast<fake::wrapper*>(wrapper)->code);
  std::size_t size = 0;
  std::memcpy(&size, start + 8, sizeof size);
  void** const handle = __real___cudaRegisterFatBinary(wrapper);
  known().modules[handle].container = {start + 16, size};
  return handle;
}

void __wrap___cudaRegisterFunction(void** handle, const char* stub, char*, const char*, int, void*, void*,
                                   void*, void*, int*) {
  known().kernels[stub] = handle;
}

// An extern without -rdc has a private copy too, which kernels read.
void __wrap___cudaRegisterVar(void** handle, char* placeholder, char* address, const char* name, int,
                              std::size_t size, int constant, int global) {
  module& owner = known().modules.at(handle);
  owner.placeholders[name] = placeholder;
  const int initial = initial_value(owner.container, name);
  std::memcpy(placeholder, &initial, sizeof initial);
  __real___cudaRegisterVar(handle, placeholder, address, name, 0, size, constant, global);
}
}
#endif
