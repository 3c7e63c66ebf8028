// NVIDIA's own libraries are left out unless the user names them. They cannot include a user's header, users
// cannot mend them, they are often absent where there is no GPU, and their device code runs to gigabytes.
#pragma once

#include <string>
#include <string_view>

#include "tool/util/text.hpp"

namespace cuconst::tool {

inline bool is_nvidia_library(std::string_view path) {
  std::string_view name = base_name(path);
  name = name.substr(0, name.find('.'));
  // A Python wheel renames the libraries that it brings, as libcublas-1a2b3c4d.so.12, and may do so again.
  constexpr std::size_t hash_size = 8;
  while (name.size() > hash_size &&
         name.find_last_not_of("0123456789abcdef") == name.size() - hash_size - 1 &&
         name[name.size() - hash_size - 1] == '-') {
    name.remove_suffix(hash_size + 1);
  }
  if (!starts_with(name, "lib")) return false;
  name.remove_prefix(3);
  // These are the driver's, and TensorRT's and NVSHMEM's parts for one card or one transport.
  for (const std::string_view family :
       {"nvidia-", "nvinfer_builder_resource", "nvshmem_bootstrap_", "nvshmem_transport_"}) {
    if (starts_with(name, family)) return true;
  }
  // Whole names, because users name their own libraries after these, as libnvinfer_plugin_yolo.so.
  constexpr std::string_view names =
      " cublas cublasLt cublasmp cuda cudart cudensitymat cudss cufft cufftMp cufftw cufile cufile_rdma cupti"
      " curand cusolver cusolverMg cusolverMp cusparse cusparseLt custatevec cutensor cutensorMg cutensorMp"
      " cutensornet nccl nvblas nvcomp nvcuvid nvfatbin nvJitLink nvjpeg nvjpeg2k nvperf_host nvperf_target"
      " nvrtc nvrtc-builtins nvshmem nvshmem_host nvToolsExt nvvm"
      " cudnn cudnn_adv cudnn_adv_infer cudnn_adv_train cudnn_cnn cudnn_cnn_infer cudnn_cnn_train"
      " cudnn_engines_precompiled cudnn_engines_runtime_compiled cudnn_engines_tensor_ir cudnn_ext"
      " cudnn_graph cudnn_heuristic cudnn_ops cudnn_ops_infer cudnn_ops_train"
      " nppc nppial nppicc nppicom nppidei nppif nppig nppim nppist nppisu nppitc npps"
      " nvinfer nvinfer_dispatch nvinfer_lean nvinfer_plugin nvinfer_vc_plugin ";
  return name.find(' ') == std::string_view::npos &&
         names.find(" " + std::string(name) + " ") != std::string_view::npos;
}

}  // namespace cuconst::tool
