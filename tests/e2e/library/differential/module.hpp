// A module that is loaded through the driver, and attached for as long as this lives. It has no initial
// values of its own, and no kernel: a copy that the library does not see stands for one.
#pragma once

#include <cuda.h>

#include <cuconst/attach.hpp>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <string>

#include "variables.cuh"

extern "C" decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;

class loaded_module {
 public:
  // Loading and unloading wait until no graph is being made.
  explicit loaded_module(std::shared_mutex& captures) : captures_(captures) {
    std::string ptx = ".version 7.0\n.target sm_50\n.address_size 64\n";
    for (int which = 0; which < variable_count; ++which) {
      ptx += std::string(which < first_in_global_memory ? ".const" : ".global") + " .b8 " + names[which] +
             "[" + std::to_string(sizes[which]) + "];\n";
    }
    {
      const std::unique_lock alone(captures_);
      bool is_good = cuModuleLoadData(&module_, ptx.c_str()) == CUDA_SUCCESS;
      for (int which = 0; which < variable_count && is_good; ++which)
        is_good = cuModuleGetGlobal(&starts_[which], nullptr, module_, names[which]) == CUDA_SUCCESS;
      if (!is_good) throw std::runtime_error("a module cannot be loaded");
    }
    joined_ = cuconst::attach(module_);
  }
  loaded_module(const loaded_module&) = delete;
  loaded_module& operator=(const loaded_module&) = delete;

  ~loaded_module() {
    joined_ = {};
    const std::unique_lock alone(captures_);
    cudaDeviceSynchronize();
    cuModuleUnload(module_);
  }

  unsigned char* start(int which) const { return reinterpret_cast<unsigned char*>(starts_[which]); }

  cudaError_t look(int which, const probe& asked, cudaStream_t stream) const {
    return __real_cudaMemcpyAsync(asked.other, start(which) + asked.offset, asked.size, cudaMemcpyDefault,
                                  stream);
  }

 private:
  std::shared_mutex& captures_;
  CUmodule module_ = nullptr;
  CUdeviceptr starts_[variable_count] = {};
  cuconst::attachment joined_;
};
