// Modules and libraries that a program loads through the driver API. Unloading one waits for nothing, so a
// write that is still queued then shows as a violation.
#include <cstring>
#include <sstream>

#include "fake/state.hpp"

namespace fake {
namespace {

bool is_usable(CUmodule loaded) { return loaded->is_library ? loaded->born_in != 0 : loaded->is_alive(); }

std::byte* place_of(CUmodule loaded, const variable& wanted) {
  return address_in(loaded->code, wanted, (loaded->is_library ? here().context : loaded->context)->family());
}

}  // namespace

CUmodule load_module(const module& code) {
  const lock held;
  start_runtime();
  return &now().instances.emplace_back(CUmod_st{here(), code});
}

void* load_library(const module& code) {
  const lock held;
  return &now().instances.emplace_back(CUmod_st{{nullptr, 1}, code, true});
}

bool is_loaded(void* loaded) { return lock(), is_usable(static_cast<CUmodule>(loaded)); }

void* variable_in(void* loaded, const std::string& name) {
  const lock held;
  CUdeviceptr address = 0;
  find_global(&address, nullptr, static_cast<CUmodule>(loaded), name.c_str());
  return bytes_at(address);
}

CUresult find_global(CUdeviceptr* address, std::size_t* size, CUmodule loaded, const char* name) {
  if (!is_usable(loaded)) return violation("a dead module");
  for (const variable& each : loaded->code.variables) {
    if (each.name != name) continue;
    return answer(size, each.initial.size()),
           answer(address, reinterpret_cast<CUdeviceptr>(place_of(loaded, each)));
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult find_finder(CUfunction* kernel, CUmodule loaded, const char* name) {
  if (!is_usable(loaded)) return violation("a dead module");
  for (const variable& each : loaded->code.variables) {
    if (each.finder != name) continue;
    const owned in = loaded->is_library ? here() : *loaded;
    const CUmod_st finder{in, {{each}}, false, place_of(loaded, each)};
    return answer(kernel, reinterpret_cast<CUfunction>(&now().instances.emplace_back(finder)));
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult run_finder(CUmodule finder, CUstream stream, void** arguments) {
  if (finder->context->family() != current()->family()) return CUDA_ERROR_INVALID_HANDLE;
  void* const result = *static_cast<void**>(arguments[0]);
  const std::uint64_t words[] = {reinterpret_cast<CUdeviceptr>(finder->found),
                                 finder->code.variables[0].initial.size()};
  if (allocation_at(result, sizeof words) == nullptr) return violation("a write outside live memory");
  return launch(stream, [=] { std::memcpy(result, words, sizeof words); }), CUDA_SUCCESS;
}

CUresult unload_loaded(CUmodule loaded) {
  const lock held;
  if (!is_usable(loaded)) return violation("a dead module");
  for (CUctx_st& context : now().contexts) {
    if (const auto bank = context.banks.extract(&loaded->code)) now().memory.at(bank.mapped()).born_in = 0;
  }
  return loaded->born_in = 0, CUDA_SUCCESS;
}

}  // namespace fake

#pragma GCC visibility push(default)
// Of PTX it knows only the lines that declare an array of bytes.
extern "C" CUresult cuModuleLoadData(CUmodule* made, const void* ptx) {
  fake::module code;
  std::istringstream words(static_cast<const char*>(ptx));
  for (std::string word; words >> word;) {
    const std::size_t bracket = word.find('[');
    if (bracket != word.npos)
      code.variables.push_back(
          {nullptr, word.substr(0, bracket), std::vector<std::byte>(std::stoul(word.substr(bracket + 1)))});
  }
  return fake::answer(made, fake::load_module(code));
}
extern "C" CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* size, CUmodule module,
                                         const char* name) {
  return fake::lock(), fake::find_global(address, size, module, name);
}
extern "C" CUresult cuModuleUnload(CUmodule module) { return fake::unload_loaded(module); }
extern "C" CUresult cuLibraryUnload(struct CUlib_st* library) {
  return fake::unload_loaded(reinterpret_cast<CUmodule>(library));
}
#pragma GCC visibility pop
