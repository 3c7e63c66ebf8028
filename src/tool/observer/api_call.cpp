// Finds a function's handler, and has those for the calls that give out or end a handle or an address.
#include "tool/observer/api_call.hpp"

namespace cuconst::tool::observer {
namespace {

using address = std::uint64_t;

void join_green_contexts(observed_process& process) {
  for (const auto& [green, device] : process.green_devices) {
    const auto primary = process.primary_contexts.find(device);
    if (primary != process.primary_contexts.end()) process.copies.share_variables(green, primary->second);
  }
}

template <host_memory::kind Sort>
void allocate(const api_call& call) {
  const auto [start, size] = call.arguments<address*, std::size_t>();
  call.process.memory.add(*start, size, Sort);
}

template <bool LastsWithContext>
void get_kernel(const api_call& call) {
  const auto [function, module, name] = call.arguments<handle*, handle, const char*>();
  call.process.note_kernel(*function, name);
  call.process.copies.name_kernel(*function, module, name, LastsWithContext ? call.context : nullptr);
}

std::unordered_map<std::string_view, call_handler> index_handlers() {
  std::unordered_map<std::string_view, call_handler> index;
  for (const auto& handlers : {handlers_for_handles(), handlers_for_streams(), handlers_for_graphs(),
                               handlers_for_refused_calls()}) {
    for (const call_handler& handler : handlers) {
      for (std::string_view rest = handler.functions; !rest.empty();) {
        const std::string_view name = rest.substr(0, rest.find(' '));
        index.emplace(name, handler).first->second.on_failure = handler.on_failure;
        rest.remove_prefix(std::min(rest.size(), name.size() + 1));
      }
    }
  }
  return index;
}

}  // namespace

void api_call::submit(const work& what, host_memory::moment when) const {
  if (thread.new_node == nullptr) return process.perform(what, thread.who, when);
  work_list kept{what};
  process.remember_stack(kept);
  if (!process.recorded.extend_node(thread.new_node, kept)) process.lose_sight_of(kept);
}

std::vector<call_handler> handlers_for_handles() {
  return {
      {"cuLibraryLoadData",
       [](const api_call& call) {
         const auto [library, image] = call.arguments<handle*, const void*>();
         call.process.copies.load(*library, image);
       }},
      {"cuLibraryUnload", [](const api_call& call) { call.process.copies.unload(call.first()); }, true},
      {"cuLibraryGetModule",
       [](const api_call& call) {
         const auto [instance, library] = call.arguments<handle*, handle>();
         call.process.copies.name_module(*instance, library, call.context);
       }},
      {"cuLibraryGetKernel", get_kernel<false>},
      {"cuModuleGetFunction", get_kernel<true>},
      {"cuKernelGetFunction",
       [](const api_call& call) {
         const auto [function, of_kernel] = call.arguments<handle*, handle>();
         call.process.copies.name_function(*function, of_kernel, call.context);
       }},
      {"cuLibraryGetGlobal cuModuleGetGlobal_v2",
       [](const api_call& call) {
         const auto [start, size, module, name] =
             call.arguments<address*, std::size_t*, handle, const char*>();
         if (start != nullptr)
           call.process.copies.locate(call.context, module, name, *start, size != nullptr ? *size : 0);
       }},
      {"cudaGetSymbolAddress",
       [](const api_call& call) { call.process.copies.expose(*call.first<address*>()); }},
      {"cuDevicePrimaryCtxRetain",
       [](const api_call& call) {
         const auto [primary, device] = call.arguments<handle*, int>();
         call.process.primary_contexts[device] = *primary;
         join_green_contexts(call.process);
       }},
      {"cuGreenCtxCreate",
       [](const api_call& call) {
         const auto [green, resources, device] = call.arguments<handle*, handle, int>();
         call.process.green_devices[*green] = device;
         join_green_contexts(call.process);
       }},
      {"cuCtxFromGreenCtx",
       [](const api_call& call) {
         const auto [converted, green] = call.arguments<handle*, handle>();
         const int device = call.process.green_devices[green];
         call.process.green_devices[*converted] = device;
         join_green_contexts(call.process);
       }},
      {"cuMemHostAlloc cuMemAllocHost_v2", allocate<host_memory::kind::pinned>},
      {"cuMemAllocManaged", allocate<host_memory::kind::managed>},
      {"cuMemHostRegister_v2",
       [](const api_call& call) {
         const auto [start, size] = call.arguments<address, std::size_t>();
         call.process.memory.add(start, size, host_memory::kind::pinned);
       }},
      {"cuMemFreeHost cuMemHostUnregister cuMemFree_v2",
       [](const api_call& call) { call.process.memory.remove(call.first<address>()); }, true},
  };
}

const call_handler* handler_for(std::string_view function) {
  // Never destroyed, because CUDA calls go on while the process exits.
  static const auto& index = *new std::unordered_map(index_handlers());
  if (starts_with(function, "cuda")) function = function.substr(0, function.find('_'));
  if (ends_with(function, "_ptds") || ends_with(function, "_ptsz")) function.remove_suffix(5);
  const auto found = index.find(function);
  return found != index.end() ? &found->second : nullptr;
}

}  // namespace cuconst::tool::observer
