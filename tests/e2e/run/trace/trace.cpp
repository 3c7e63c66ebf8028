// The table of functions, and what else the recorder and the player must agree on.
#include "trace.hpp"

#include <cstring>
#include <map>

#include "tool/device/fatbin.hpp"
#include "tool/host/host_code.hpp"
#include "tool/inputs/input.hpp"
#include "tool/observer/call_site.hpp"

namespace cuconst::tool::trace {
namespace {

std::map<std::string, std::vector<parameter>> make_signatures() {
  using p = parameter;
  std::map<std::string, std::vector<parameter>> of;
  of["cudaMalloc"] = {p::new_address, p::size};
  of["cudaFree"] = {p::address};
  of["cudaHostAlloc"] = {p::pointer, p::size, p::integer};
  of["cudaStreamCreateWithFlags"] = {p::new_handle, p::integer};
  of["cudaStreamDestroy"] = of["cudaStreamSynchronize"] = {p::handle};
  of["cudaGetSymbolAddress"] = {p::new_address, p::pointer};
  of["cudaGetSymbolSize"] = {p::new_size, p::pointer};
  of["cudaMemcpy"] = {p::destination, p::source, p::size, p::integer};
  of["cudaMemcpyFromSymbol"] = {p::destination, p::pointer, p::size, p::size, p::integer};
  of["cudaMemcpyToSymbol"] = {p::pointer, p::source, p::size, p::size, p::integer};
  of["cudaMemcpyToSymbolAsync"] = {p::pointer, p::source, p::size, p::size, p::integer, p::handle};
  of["cudaEventCreateWithFlags"] = of["cudaGraphInstantiate"] = {p::new_handle};
  of["cudaStreamEndCapture"] = {p::handle, p::new_handle};

  of["cuDevicePrimaryCtxRetain"] = {p::new_handle, p::integer};
  of["cuCtxSynchronize"] = of["cuCtxSynchronize_v2"] = {};
  of["cuStreamSynchronize"] = of["cuLibraryUnload"] = {p::handle};
  of["cuStreamCreate"] = of["cuStreamCreateWithPriority"] = {p::new_handle, p::integer};
  of["cuStreamDestroy_v2"] = of["cuStreamQuery"] = of["cuEventDestroy_v2"] = {p::handle};
  of["cuStreamBeginCapture_v2"] = of["cuStreamEndCapture"] = {p::handle};
  of["cuEventRecord"] = of["cuEventRecordWithFlags"] = of["cuStreamWaitEvent"] = {p::handle, p::handle};
  of["cuGraphInstantiateWithFlags"] = of["cuGraphInstantiateWithParams"] = {p::new_handle, p::handle};
  of["cuGraphLaunch"] = {p::handle, p::handle};
  of["cuLibraryLoadData"] = {p::new_handle, p::module};
  of["cuLibraryGetModule"] = of["cuKernelGetFunction"] = {p::new_handle, p::handle};
  of["cuLibraryGetKernel"] = of["cuModuleGetFunction"] = {p::new_handle, p::handle, p::device_name};
  of["cuLibraryGetGlobal"] =
      of["cuModuleGetGlobal_v2"] = {p::new_address, p::new_size, p::handle, p::device_name};
  of["cuMemHostAlloc"] = of["cuMemAllocHost_v2"] = of["cuMemAllocManaged"] = {p::new_address, p::size};
  of["cuMemFree_v2"] = of["cuMemFreeHost"] = {p::address};
  of["cuMemcpyHtoD_v2"] = of["cuMemcpy"] = {p::address, p::source, p::size};
  of["cuMemcpyHtoDAsync_v2"] = of["cuMemcpyAsync"] = {p::address, p::source, p::size, p::handle};
  of["cuMemcpyDtoD_v2"] = of["cuMemcpyDtoH_v2"] = {p::address, p::address, p::size};
  of["cuMemcpyDtoDAsync_v2"] = of["cuMemcpyDtoHAsync_v2"] = {p::address, p::address, p::size, p::handle};
  of["cuLaunchKernelEx"] = {p::pointer, p::handle, p::kernel_arguments, p::pointer};
  // The seven integers are the grid, the block and the shared memory.
  of["cuLaunchKernel"] = {p::handle,  p::integer, p::integer, p::integer,          p::integer, p::integer,
                          p::integer, p::integer, p::handle,  p::kernel_arguments, p::pointer};
  return of;
}

}  // namespace

const std::vector<parameter>* signature_of(const std::string& function) {
  // Never destroyed, because CUDA calls go on while the process exits.
  static const auto& signatures = *new std::map(make_signatures());
  const auto found = signatures.find(plain_name(function));
  return found != signatures.end() ? &found->second : nullptr;
}

std::string plain_name(std::string function) {
  // From CUDA 13 on, <<<>>> calls __cudaLaunchKernel.
  if (starts_with(function, "__cudaLaunchKernel")) function.erase(0, 2);
  if (is_runtime_function(function)) return function.substr(0, function.find('_', 2));
  if (ends_with(function, "_ptds") || ends_with(function, "_ptsz")) function.resize(function.size() - 5);
  return function;
}

std::vector<std::size_t> offsets_of(const std::vector<parameter>& signature) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const parameter each : signature) {
    const std::size_t size = each == parameter::integer ? 4 : 8;
    offsets.push_back((end + size - 1) / size * size);
    end = offsets.back() + size;
  }
  return offsets;
}

std::string module_label(const void* wrapper) {
  if (bytes(wrapper, 4).read<std::uint32_t>(0) != fatbin_wrapper::expected_magic) return "foreign";
  const auto& header = *static_cast<const fatbin_wrapper*>(wrapper);
  const file_address container = observer::file_address_of(header.container);
  const std::string prefix = std::string(base_name(container.file)) + ":";
  if (header.version == fatbin_wrapper::of_device_link) return prefix + "link";
  const input_file file(container.file);
  host_code host(load(file));
  for (const std::size_t index : host.modules_in(container.address)) {
    const registered_module& module = host.registered().modules[index];
    if (!module.variables.empty() || !module.kernels.empty()) return prefix + host.source_of(module);
  }
  return prefix + "empty";
}

}  // namespace cuconst::tool::trace
