// Shares the variables with a module that the program compiles or loads at run time, as with NVRTC.
#pragma once

#include <cuconst/detail/calls.hpp>
#include <cuconst/where.hpp>
#include <string>
#include <utility>
#include <vector>

#if !CUCONST_DETAIL_IS_AMD
struct CUmod_st;  // what a CUmodule points to
struct CUlib_st;  // and a CUlibrary or a cudaLibrary_t
#endif

namespace CUCONST_DETAIL_NAMESPACE {

// While this lives, the module's variables are copies of the shared ones. Ending it waits for the writes that
// are queued for them. End it before unloading the module.
class attachment {
 public:
  attachment() noexcept = default;
  attachment(attachment&& other) noexcept : inner_(std::exchange(other.inner_, nullptr)) {}
  attachment& operator=(attachment&& other) noexcept {
    if (this != &other) detail::detach(std::exchange(inner_, std::exchange(other.inner_, nullptr)));
    return *this;
  }
  ~attachment() { detail::detach(inner_); }

  // The qualified names of the variables that it has joined.
  std::vector<std::string> variables() const {
    std::vector<std::string> names;
    while (const char* const next = detail::attached_name(inner_, names.size())) names.emplace_back(next);
    return names;
  }

 private:
  friend struct detail::access;
  explicit attachment(void* inner) noexcept : inner_(inner) {}
  void* inner_ = nullptr;
};

// Each variable of the module that has a shared variable's qualified name gets the present value at once, and
// every later write. A module belongs to one context, and a library to all. Throws cuconst::error, and then
// has joined nothing.
#if CUCONST_DETAIL_IS_AMD
[[nodiscard]] static inline attachment attach(hipModule_t module) {
  return detail::access::make<attachment>(detail::attach({module, 0}, &CUCONST_DETAIL_IMAGE));
}
#else
[[nodiscard]] static inline attachment attach(CUmod_st* module) {
  return detail::access::make<attachment>(detail::attach({module, 0}, &CUCONST_DETAIL_IMAGE));
}
[[nodiscard]] static inline attachment attach(CUlib_st* library) {
  return detail::access::make<attachment>(detail::attach({library, 1}, &CUCONST_DETAIL_IMAGE));
}
#endif

}  // namespace CUCONST_DETAIL_NAMESPACE
