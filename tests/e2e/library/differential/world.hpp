// What the threads of one random program share: its files, and the memory that writes come from.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "module.hpp"
#include "support/plugin.hpp"
#include "variables.cuh"

using bytes = unsigned char*;

extern "C" file oracle_file(), first_file(), second_file(), third_file();

#define MUST(call) must(call, #call)
inline void must(cudaError_t status, const char* call) {
  if (status != cudaSuccess) throw std::runtime_error(call + (" gave " + std::to_string(status)));
}

inline bytes new_pinned(std::size_t size) {
  void* memory = nullptr;
  MUST(cudaMallocHost(&memory, size));
  return static_cast<bytes>(memory);
}

class world {
 public:
  static constexpr std::size_t pool_size = std::size_t{2} * sizes[variable_count - 1];

  // A plug-in stays loaded while one of these lives.
  struct loaded_file : file {
    plugin owner;
  };

  explicit world(std::vector<std::string> plugin_paths)
      : paths_(std::move(plugin_paths)), plugins_(paths_.size()) {
    std::generate(pageable.begin(), pageable.end(), [random = std::mt19937()]() mutable { return random(); });
  }

  // At the start, and after each reset.
  void allocate() {
    pinned = new_pinned(pool_size);
    std::copy(pageable.begin(), pageable.end(), pinned);
    MUST(cudaMalloc(reinterpret_cast<void**>(&on_device), pool_size));
    MUST(cudaMemcpy(on_device, pinned, pool_size, cudaMemcpyDefault));
    MUST(cudaDeviceSynchronize());
  }

  const file& permanent(std::size_t choice) const { return permanent_[choice % permanent_.size()]; }

  loaded_file any(std::size_t choice) {
    const std::lock_guard lock(mutex_);
    const loaded_file& chosen = plugins_[choice / 2 % plugins_.size()];
    return choice % 2 == 0 && chosen.owner != nullptr ? chosen : loaded_file{permanent(choice / 2), nullptr};
  }

  void load_or_unload(std::size_t choice) {
    loaded_file other{};
    const std::size_t index = choice % plugins_.size();
    if (plugins_[index].owner == nullptr) {
      plugin opened = load_plugin(paths_[index]);
      const auto give = reinterpret_cast<file (*)()>(address_in(opened, "plugin_file"));
      other = {give(), plugin(opened.get(), [this, opened](void*) mutable {
                 const std::unique_lock alone(captures);
                 opened.reset();
               })};
    }
    const std::lock_guard lock(mutex_);
    std::swap(other, plugins_[index]);
  }

  // Null if that one is not loaded now.
  std::shared_ptr<loaded_module> module(std::size_t choice) {
    const std::lock_guard lock(mutex_);
    return modules_[choice % std::size(modules_)];
  }

  void attach_or_detach(std::size_t choice) {
    auto other = module(choice) == nullptr ? std::make_shared<loaded_module>(captures) : nullptr;
    const std::lock_guard lock(mutex_);
    std::swap(other, modules_[choice % std::size(modules_)]);
  }

  // Before a reset, which they would not survive.
  void unload_modules() { std::fill(std::begin(modules_), std::end(modules_), nullptr); }

  // Unloading a module ends every capture, with or without the library. The making of a graph shares this.
  std::shared_mutex captures;
  const file oracle = oracle_file();
  // The same bytes in three kinds of memory.
  std::vector<unsigned char> pageable = std::vector<unsigned char>(pool_size);
  bytes pinned = nullptr;
  bytes on_device = nullptr;

 private:
  const std::vector<file> permanent_{first_file(), second_file(), third_file()};
  const std::vector<std::string> paths_;
  std::mutex mutex_;
  std::vector<loaded_file> plugins_;
  std::shared_ptr<loaded_module> modules_[2];
};
