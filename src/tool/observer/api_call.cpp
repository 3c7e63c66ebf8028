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
  call.process.name_kernel(*function, module, name, LastsWithContext ? call.context : nullptr);
}

template <bool LastsWithContext, class Image, std::unique_ptr<module_image> (*Read)(Image, journal&)>
void load_module(const api_call& call) {
  const auto [made, image] = call.arguments<handle*, Image>();
  call.process.copies.load(*made, Read(image, call.process.log), LastsWithContext ? call.context : nullptr);
}

void look_up(const api_call& call) {
  const auto [start, size, module, name] = call.arguments<address*, std::size_t*, handle, const char*>();
  if (start != nullptr)
    call.process.copies.locate(call.context, module, name, *start, size != nullptr ? *size : 0);
}

routine_call describe_look_up(const api_call& call) {
  const auto* start = call.first<address*>();
  return {routine_call::form::look_up, start != nullptr ? *start : 0};
}

// `Between` are the arguments before the device.
template <class... Between>
void create_context(const api_call& call) {
  const auto all = call.arguments<handle*, Between..., int>();
  call.process.copies.name_context(*std::get<0>(all), std::get<sizeof...(Between) + 1>(all));
}

// Whether a function's name says that it may write, launch, wait or load.
bool may_matter(std::string_view function) {
  const auto has = [&](std::string_view part) { return function.find(part) != std::string_view::npos; };
  if (starts_with(function, "cuda")) return false;
  for (const std::string_view family :
       {"cuMemcpy", "cuMemset", "cuLaunch", "cuGraphAdd", "cuGraphLaunch", "cuGraphInstantiate",
        "cuGraphExecUpdate", "cuStreamBegin", "cuStreamWait", "cuStreamWrite", "cuStreamBatch",
        "cuStreamUpdate", "cuEventRecord", "cuModuleLoad", "cuLibraryLoad"}) {
    if (starts_with(function, family)) return true;
  }
  return has("Synchronize") || (starts_with(function, "cuGraph") && has("SetParams")) ||
         (has("Async") && !has("Notification") && !starts_with(function, "cuGL") &&
          !starts_with(function, "cu64"));
}

void follow_unknown_call(const api_call& call) {
  const work_list what{unknown_work{call.function}};
  if (!call.process.recorded.extend_node(call.thread.new_node, what)) call.process.lose_sight_of(what);
}

std::unordered_map<std::string_view, call_handler> index_handlers() {
  std::unordered_map<std::string_view, call_handler> index;
  for (const auto& handlers : {handlers_for_handles(), handlers_for_streams(), handlers_for_order(),
                               handlers_for_graphs(), handlers_for_refused_calls()}) {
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

stream_name api_call::stream_named(handle id) const {
  return {id, process.copies.owner_of_variables(context), thread.who.thread, null_is_per_thread};
}

bool api_call::is_captured(handle stream_id) const {
  return thread.new_node != nullptr || process.order.find(stream_named(stream_id)).capture;
}

void api_call::submit(const work& what, handle stream_id) const {
  const stream_name name = stream_named(stream_id);
  std::optional<capture_point>& capture = process.order.find(name).capture;
  const handle node = thread.new_node;
  if (node == nullptr && !capture)
    return process.perform(what, process.order.queue_on(name), thread.who, host_memory::moment::queued);
  work_list kept{what};
  process.prepare_for_graph(kept, true);
  if (!process.recorded.extend_node(node, kept)) process.lose_sight_of(kept);
  // One call can put several pieces of work in its node.
  if (node == nullptr || !capture || capture->last_nodes == std::vector{node}) return;
  process.recorded.place_node(node, capture->last_nodes.data(), capture->last_nodes.size());
  capture->last_nodes = {node};
}

// CUDA allows an upload from pageable memory to return once its bytes are on their way. Nearly every program
// takes it for complete, and so does this.
void api_call::submit_and_wait(const transfer& what) const {
  stream& on = process.order.queue_on(stream_named(nullptr));
  const std::uint64_t before = process.order.now();
  process.perform(work{what}, on, thread.who, host_memory::moment::now);
  process.order.finish(on.after, process.order.now() != before ? clock::no_limit : thread.began_at);
}

void api_call::wait_for(handle stream_id) const {
  process.order.finish(process.order.queue_on(stream_named(stream_id)).after, thread.began_at);
}

void api_call::wait_for_context(handle which) const {
  process.order.finish_context(process.copies.owner_of_variables(which), thread.began_at);
}

std::vector<call_handler> handlers_for_handles() {
  return {
      {"cuLibraryLoadData", load_module<false, const void*, module_image::of>},
      {"cuLibraryLoadFromFile", load_module<false, const char*, module_image::of_file>},
      {"cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary",
       load_module<true, const void*, module_image::of>},
      {"cuModuleLoad", load_module<true, const char*, module_image::of_file>},
      {"cuLibraryUnload cuModuleUnload",
       [](const api_call& call) { call.process.copies.unload(call.first()); }, true},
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
      routine({"cuLibraryGetGlobal cuModuleGetGlobal_v2", look_up}, describe_look_up),
      {"cudaGetSymbolAddress",
       [](const api_call& call) { call.process.copies.expose(*call.first<address*>()); }},
      {"cuDevicePrimaryCtxRetain",
       [](const api_call& call) {
         const auto [primary, device] = call.arguments<handle*, int>();
         call.process.primary_contexts[device] = *primary;
         call.process.copies.name_context(*primary, device);
         join_green_contexts(call.process);
       }},
      {"cuCtxCreate_v2", create_context<unsigned>},
      {"cuCtxCreate_v3", create_context<handle, int, unsigned>},
      {"cuCtxCreate_v4", create_context<handle, unsigned>},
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
       [](const api_call& call) {
         call.process.memory.remove(call.first<address>());
         // Freeing memory waits for the device.
         if (call.first() != nullptr) call.wait_for_context(call.context);
       },
       true},
  };
}

const call_handler* handler_for(std::string_view function) {
  // Never destroyed, because CUDA calls go on while the process exits.
  static const auto& index = *new std::unordered_map(index_handlers());
  if (starts_with(function, "cuda")) function = function.substr(0, function.find('_'));
  static constexpr call_handler unknown{"", follow_unknown_call};
  if (is_per_thread_form(function)) function.remove_suffix(5);
  const auto found = index.find(function);
  if (found == index.end()) return may_matter(function) ? &unknown : nullptr;
  return found->second.apply != nullptr || found->second.on_failure != nullptr ? &found->second : nullptr;
}

}  // namespace cuconst::tool::observer
