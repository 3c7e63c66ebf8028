// The handlers for calls that put work on a stream: copies, fills, launches and host functions.
#include "tool/observer/api_call.hpp"
#include "tool/observer/descriptors.hpp"
#include "tool/util/lists.hpp"

namespace cuconst::tool::observer {
namespace {

using address = std::uint64_t;
using std::size_t;

// CUDA_MEMCPY3D_BATCH_OP, which headers before CUDA 12.8 lack.
struct box_copy {
  struct operand {
    int type;
    address start;
    size_t row_length;
    size_t layer_height;
    std::uint64_t location;
  };
  operand from;
  operand to;
  size_t width;
  size_t height;
  size_t depth;
  std::uint64_t flags;
};
#if CUDA_VERSION >= 12080
static_assert(sizeof(box_copy) == sizeof(CUDA_MEMCPY3D_BATCH_OP) &&
              offsetof(box_copy, width) == offsetof(CUDA_MEMCPY3D_BATCH_OP, extent));
#endif

transfer box_of(const box_copy& box) {
  constexpr int pointer = 1;
  constexpr size_t largest_texel = 16;
  if (box.to.type != pointer || box.height == 0 || box.depth == 0) return {};
  const bool from_pointer = box.from.type == pointer;
  if (from_pointer && box.height == 1 && box.depth == 1)
    return copy_of(box.to.start, box.from.start, box.width);
  const size_t rows = (box.depth - 1) * std::max(box.to.layer_height, box.height) + box.height - 1;
  const size_t elements = rows * std::max(box.to.row_length, box.width) + box.width;
  return {box.to.start, elements * (from_pointer ? 1 : largest_texel)};
}

// The stream that follows these arguments.
template <class... Before>
handle stream_after(const api_call& call) {
  return std::get<sizeof...(Before)>(call.arguments<Before..., handle>());
}

enum class form {
  waiting,     // on the default stream, and complete when the call returns
  on_default,  // on the default stream
  on_stream,   // on the stream that is the next argument
};

// A copy to pageable memory waits in every form.
void queue_copy(const api_call& call, const transfer& what, handle stream) {
  call.submit(what, stream);
  if (call.is_captured(stream) || call.process.order.find(call.stream_named(stream)).after.is_idle()) return;
  if (call.process.copies.followed_part(what.extent()).size == 0 && call.process.memory.is_pageable(what.to))
    call.wait_for(stream);
}

template <form Form, class... Arguments>
void submit_copy(const api_call& call, const transfer& what) {
  if constexpr (Form == form::waiting) call.submit_and_wait(what);
  if constexpr (Form == form::on_default) call.submit(what, nullptr);
  if constexpr (Form == form::on_stream) queue_copy(call, what, stream_after<Arguments...>(call));
}

// `Rest` are the arguments between the size and the stream.
template <form Form, class... Rest>
void copy_bytes(const api_call& call) {
  const auto [to, from, size] = call.arguments<address, address, size_t>();
  submit_copy<Form, address, address, size_t, Rest...>(call, copy_of(to, from, size));
}

// From the device. `Source` are the arguments between the target and the size.
template <form Form, class... Source>
void copy_unseen(const api_call& call) {
  const auto all = call.arguments<address, Source..., size_t>();
  submit_copy<Form, address, Source..., size_t>(
      call, transfer{std::get<0>(all), std::get<sizeof...(Source) + 1>(all)});
}

template <form Form>
void copy_rows(const api_call& call) {
  submit_copy<Form, handle>(call, rows_of(*call.first<const CUDA_MEMCPY2D*>()));
}

template <class Descriptor, form Form>
void copy_layers(const api_call& call) {
  submit_copy<Form, handle>(call, layers_of(*call.first<const Descriptor*>()));
}

// `Rest` are the arguments between the attributes and the stream.
template <class... Rest>
void copy_batch(const api_call& call) {
  const auto [to, from, sizes, count] = call.arguments<address*, address*, size_t*, size_t>();
  const handle stream = stream_after<handle, handle, handle, size_t, handle, handle, size_t, Rest...>(call);
  for (size_t each = 0; each < count; ++each)
    queue_copy(call, copy_of(to[each], from[each], sizes[each]), stream);
}

template <class... Rest>
void copy_boxes(const api_call& call) {
  const auto [count, boxes] = call.arguments<size_t, const box_copy*>();
  const handle stream = stream_after<size_t, handle, Rest..., std::uint64_t>(call);
  for (size_t each = 0; each < count; ++each) queue_copy(call, box_of(boxes[each]), stream);
}

template <class Element, bool OnStream>
void fill(const api_call& call) {
  const auto [to, value, count] = call.arguments<address, Element, size_t>();
  call.submit(fill_of(to, value, sizeof value, count),
              OnStream ? stream_after<address, Element, size_t>(call) : nullptr);
}

template <class Element, bool OnStream>
void fill_rows(const api_call& call) {
  const auto [to, pitch, value, count, rows] = call.arguments<address, size_t, Element, size_t, size_t>();
  call.submit(fill_of(to, value, sizeof value, count, rows, pitch),
              OnStream ? stream_after<address, size_t, Element, size_t, size_t>(call) : nullptr);
}

template <class Value>
void write_value(const api_call& call) {
  const auto [stream, to, value] = call.arguments<handle, address, Value>();
  call.submit(value_of(to, value, sizeof value), stream);
}

// For work whose only argument that matters is its stream, which follows `Before`.
template <class Work, class... Before>
void queue(const api_call& call) {
  call.submit(Work{}, stream_after<Before...>(call));
}

// The seven sizes of a launch: its grid, its block and its shared memory.
struct launch_shape {
  unsigned sizes[7];
};

void launch(const api_call& call, handle function, handle stream, void* const* arguments,
            void* const* extra) {
  call.submit(call.process.launch_of(call.context, function, arguments, extra), stream);
}

// The kernel, the stream, and the arguments in their two forms.
using launch_parts = std::tuple<handle, handle, void**, void**>;

launch_parts plain_launch(const api_call& call) {
  const auto [function, shape, stream, arguments, extra] =
      call.arguments<handle, launch_shape, handle, void**, void**>();
  return {function, stream, arguments, extra};
}

launch_parts extended_launch(const api_call& call) {
  const auto [configuration, function, arguments, extra] =
      call.arguments<const CUlaunchConfig*, handle, void**, void**>();
  return {function, configuration != nullptr ? configuration->hStream : nullptr, arguments, extra};
}

template <launch_parts (*Parts)(const api_call&)>
void launch_by(const api_call& call) {
  const auto [function, stream, arguments, extra] = Parts(call);
  launch(call, function, stream, arguments, extra);
}

template <launch_parts (*Parts)(const api_call&)>
routine_call describe_launch(const api_call& call) {
  const launch_parts parts = Parts(call);
  return {routine_call::form::launch, reinterpret_cast<address>(std::get<0>(parts)), std::get<1>(parts)};
}

routine_call describe_upload(const api_call& call) {
  const auto [to, from, size, stream] = call.arguments<address, address, size_t, handle>();
  return {routine_call::form::upload, to, stream, from, size};
}

void upload(const api_call& call) {
  const routine_call what = describe_upload(call);
  call.submit(copy_of(what.target, what.source, what.size), what.stream);
}

std::vector<call_handler> handlers_for_copies() {
  return {
      {"cuMemcpy cuMemcpyHtoD_v2", copy_bytes<form::waiting>},
      {"cuMemcpyAsync", copy_bytes<form::on_stream>},
      routine({"cuMemcpyHtoDAsync_v2", upload}, describe_upload),
      {"cuMemcpyWithAttributesAsync", copy_bytes<form::on_stream, handle>},
      {"cuMemcpyDtoH_v2", copy_unseen<form::waiting, address>},
      {"cuMemcpyDtoD_v2", copy_unseen<form::on_default, address>},
      {"cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2", copy_unseen<form::on_stream, address>},
      {"cuMemcpyPeer", copy_unseen<form::on_default, handle, address, handle>},
      {"cuMemcpyPeerAsync", copy_unseen<form::on_stream, handle, address, handle>},
      {"cuMemcpyAtoH_v2", copy_unseen<form::waiting, handle, size_t>},
      {"cuMemcpyAtoD_v2", copy_unseen<form::on_default, handle, size_t>},
      {"cuMemcpyAtoHAsync_v2", copy_unseen<form::on_stream, handle, size_t>},
      {"cuMemcpyHtoA_v2", [](const api_call& call) { call.submit_and_wait({}); }},
      {"cuMemcpyDtoA_v2 cuMemcpyAtoA_v2", [](const api_call& call) { call.submit(other_work{}, nullptr); }},
      {"cuMemcpyHtoAAsync_v2", queue<other_work, handle, size_t, address, size_t>},
      {"cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2", copy_rows<form::waiting>},
      {"cuMemcpy2DAsync_v2", copy_rows<form::on_stream>},
      {"cuMemcpy3D_v2", copy_layers<CUDA_MEMCPY3D, form::waiting>},
      {"cuMemcpy3DAsync_v2", copy_layers<CUDA_MEMCPY3D, form::on_stream>},
      {"cuMemcpy3DPeer", copy_layers<CUDA_MEMCPY3D_PEER, form::on_default>},
      {"cuMemcpy3DPeerAsync", copy_layers<CUDA_MEMCPY3D_PEER, form::on_stream>},
      {"cuMemcpyBatchAsync", copy_batch<size_t*>},
      {"cuMemcpyBatchAsync_v2", copy_batch<>},
      {"cuMemcpy3DBatchAsync", copy_boxes<size_t*>},
      {"cuMemcpy3DBatchAsync_v2", copy_boxes<>},
      {"cuMemcpy3DWithAttributesAsync",
       [](const api_call& call) {
         submit_copy<form::on_stream, handle, std::uint64_t>(call, box_of(*call.first<const box_copy*>()));
       }},
      {"cuMemsetD8_v2", fill<std::uint8_t, false>},
      {"cuMemsetD8Async", fill<std::uint8_t, true>},
      {"cuMemsetD16_v2", fill<std::uint16_t, false>},
      {"cuMemsetD16Async", fill<std::uint16_t, true>},
      {"cuMemsetD32_v2", fill<std::uint32_t, false>},
      {"cuMemsetD32Async", fill<std::uint32_t, true>},
      {"cuMemsetD2D8_v2", fill_rows<std::uint8_t, false>},
      {"cuMemsetD2D8Async", fill_rows<std::uint8_t, true>},
      {"cuMemsetD2D16_v2", fill_rows<std::uint16_t, false>},
      {"cuMemsetD2D16Async", fill_rows<std::uint16_t, true>},
      {"cuMemsetD2D32_v2", fill_rows<std::uint32_t, false>},
      {"cuMemsetD2D32Async", fill_rows<std::uint32_t, true>},
      {"cuStreamWriteValue32 cuStreamWriteValue32_v2", write_value<std::uint32_t>},
      {"cuStreamWriteValue64 cuStreamWriteValue64_v2", write_value<std::uint64_t>},
      {"cuStreamBatchMemOp cuStreamBatchMemOp_v2",
       [](const api_call& call) {
         const auto [stream, count, operations] =
             call.arguments<handle, unsigned, CUstreamBatchMemOpParams*>();
         for (const work& each : work_of(operations, count)) call.submit(each, stream);
       }},
  };
}

}  // namespace

std::vector<call_handler> handlers_for_streams() {
  std::vector<call_handler> handlers{
      routine({"cuLaunchKernel", launch_by<plain_launch>}, describe_launch<plain_launch>),
      routine({"cuLaunchKernelEx", launch_by<extended_launch>}, describe_launch<extended_launch>),
      {"cuLaunchCooperativeKernel",
       [](const api_call& call) {
         const auto [function, shape, stream, arguments] =
             call.arguments<handle, launch_shape, handle, void**>();
         launch(call, function, stream, arguments, nullptr);
       }},
      {"cuLaunch cuLaunchGrid",
       [](const api_call& call) { launch(call, call.first(), nullptr, nullptr, nullptr); }},
      {"cuLaunchGridAsync",
       [](const api_call& call) {
         launch(call, call.first(), stream_after<handle, int, int>(call), nullptr, nullptr);
       }},
      {"cuLaunchCooperativeKernelMultiDevice",
       [](const api_call& call) {
         const auto [launches, count] = call.arguments<const CUDA_LAUNCH_PARAMS*, unsigned>();
         // Each waits for the streams of all, before and after.
         call.process.order.finish_all();
         for (unsigned each = 0; each < count; ++each) {
           const CUDA_LAUNCH_PARAMS& one = launches[each];
           const handle in = call.process.copies.context_of_function(one.function);
           call.submit(call.process.launch_of(in, one.function, one.kernelParams, nullptr), one.hStream);
         }
         call.process.order.finish_all();
       }},
      {"cuLaunchHostFunc cuLaunchHostFunc_v2 cuStreamAddCallback", queue<host_function>},
      {"cuStreamWaitValue32 cuStreamWaitValue32_v2 cuStreamWaitValue64 cuStreamWaitValue64_v2",
       queue<hidden_wait>},
      {"cuWaitExternalSemaphoresAsync", queue<hidden_wait, handle, handle, unsigned>},
      {"cuSignalExternalSemaphoresAsync", queue<hidden_signal, handle, handle, unsigned>},
      {"cuMemAllocAsync", queue<other_work, handle, size_t>},
      {"cuMemAllocFromPoolAsync", queue<other_work, handle, size_t, handle>},
      {"cuMemFreeAsync", queue<other_work, address>},
      // These move or map memory, and leave its bytes alone.
      {"cuMemPrefetchAsync cuMemPrefetchAsync_v2 cuMemPrefetchBatchAsync cuMemDiscardBatchAsync "
       "cuMemDiscardAndPrefetchBatchAsync cuStreamAttachMemAsync cuMemMapArrayAsync",
       nullptr},
  };
  append(handlers, handlers_for_copies());
  return handlers;
}

}  // namespace cuconst::tool::observer
