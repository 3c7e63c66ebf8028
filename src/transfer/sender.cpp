#include "transfer/sender.hpp"

#include <cstdint>
#include <cstring>

namespace cuconst::transfer {
namespace {

// Calls visit(address, payload offset, size) for each run in each copy.
template <class Visit>
void for_each_transfer(const plan& layout, Visit visit) {
  for (const run& range : layout.runs()) {
    for (const site& each : *range.sites)
      visit(each.address + range.offset, range.payload_offset, range.size);
  }
}

bool can_be_read_now(const shipment& order) {
  return order.kind == source_kind::value || order.kind == source_kind::pageable;
}

std::size_t word_size(CUdeviceptr address, std::size_t left) { return address % 8 == 0 && left >= 8 ? 8 : 4; }

void send_loop(const driver& cuda, const shipment& order) {
  const bool from_host = order.kind != source_kind::device;
  for_each_transfer(*order.layout, [&](CUdeviceptr target, std::size_t offset, std::size_t size) {
    const std::byte* source = order.payload + offset;
    if (from_host) {
      cuda.check(cuda.upload(target, source, size, order.stream.handle), "copy to the device");
    } else if (as_address(source) != target) {
      cuda.check(cuda.copy(target, as_address(source), size, order.stream.handle), "copy on the device");
    }
  });
}

// Uploads a run to its first copy, and returns that address.
CUdeviceptr seed(const driver& cuda, const shipment& order, const run& range) {
  const CUdeviceptr first = range.sites->front().address + range.offset;
  cuda.check(cuda.upload(first, order.payload + range.payload_offset, range.size, order.stream.handle),
             "copy to the device");
  return first;
}

void send_chain(const driver& cuda, const shipment& order) {
  for (const run& range : order.layout->runs()) {
    const CUdeviceptr first = seed(cuda, order, range);
    for (std::size_t i = 1; i < range.sites->size(); ++i) {
      cuda.check(cuda.copy((*range.sites)[i].address + range.offset, first, range.size, order.stream.handle),
                 "copy on the device");
    }
  }
}

void send_scatter(const context& home, const shipment& order) {
  scatter_block block{};
  for (const run& range : order.layout->runs()) {
    const bool fits = range.size <= sizeof block.value;
    block.size = range.size;
    block.source = fits ? 0 : seed(home.cuda, order, range);
    if (fits) std::memcpy(block.value, order.payload + range.payload_offset, range.size);
    for (std::size_t next = fits ? 0 : 1; next < range.sites->size();) {
      unsigned count = 0;
      while (count < scatter_block::most_targets && next < range.sites->size()) {
        block.targets[count++] = (*range.sites)[next++].address + range.offset;
      }
      home.scatter.launch(home.cuda, block, count, order.stream.handle);
    }
  }
}

workload measure(const context& home, const shipment& order) {
  workload work;
  bool aligned = true;
  for_each_transfer(*order.layout, [&](CUdeviceptr target, std::size_t, std::size_t size) {
    ++work.transfers;
    work.traffic += size;
    work.words += (target % 8 + size + 7) / 8;
    aligned = aligned && target % 4 == 0 && size % 4 == 0;
  });
  if (!aligned || !home.can_write_words || !can_be_read_now(order)) work.words = 0;
  work.bytes = order.layout->payload_size();
  work.can_batch = home.can_batch;
  work.legacy_stream = order.stream.handle == CU_STREAM_LEGACY;
  work.capturing = order.capturing;
  work.copies_only =
      order.foreign_stream || order.kind == source_kind::device || order.kind == source_kind::unexamined;
  return work;
}

}  // namespace

source_kind kind_of_memory(const driver& cuda, const void* pointer) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* result = &type;
  cuda.check(cuda.pointer_attributes(1, &attribute, &result, as_address(pointer)), "examine a pointer");
  return type == 0                    ? source_kind::pageable
         : type == CU_MEMORYTYPE_HOST ? source_kind::pinned
                                      : source_kind::device;
}

strategy sender::send(context& home, const shipment& order) {
  for (;;) {
    const workload work = measure(home, order);
    const strategy chosen = order.scatter ? strategy::scatter : choose(work);
    switch (chosen) {
      case strategy::words:
        if (!send_words(home, order, work.transfers)) continue;
        break;
      case strategy::batch:
        if (!send_batch(home, order, 0)) continue;
        break;
      case strategy::mixed: {
        const std::size_t split = work.transfers * 3 / 8;
        if (!send_words(home, order, split) || !send_batch(home, order, split)) continue;
        break;
      }
      case strategy::chain:
        send_chain(home.cuda, order);
        break;
      case strategy::scatter:
        send_scatter(home, order);
        break;
      case strategy::single:
      case strategy::loop:
        send_loop(home.cuda, order);
    }
    return chosen;
  }
}

bool sender::send_words(context& home, const shipment& order, std::size_t end) {
  constexpr unsigned most = 255;  // the driver's limit for one call
  CUstreamBatchMemOpParams operations[most];
  unsigned count = 0;
  std::size_t index = 0;
  CUresult status = CUDA_SUCCESS;
  const auto flush = [&] {
    if (status == CUDA_SUCCESS) status = home.cuda.write_words(order.stream.handle, count, operations, 0);
    count = 0;
  };
  for_each_transfer(*order.layout, [&](CUdeviceptr target, std::size_t offset, std::size_t size) {
    if (index++ >= end) return;
    for (std::size_t done = 0; done < size;) {
      if (count == most) flush();
      const std::size_t width = word_size(target + done, size - done);
      auto& word = (operations[count++] = {}).writeValue;
      word.operation = width == 8 ? CU_STREAM_MEM_OP_WRITE_VALUE_64 : CU_STREAM_MEM_OP_WRITE_VALUE_32;
      word.address = target + done;
      std::memcpy(&word.value64, order.payload + offset + done, width);
      done += width;
    }
  });
  flush();
  if (status == CUDA_ERROR_NOT_SUPPORTED) return home.can_write_words = false;
  home.cuda.check(status, "write to the device");
  return true;
}

bool sender::send_batch(context& home, const shipment& order, std::size_t begin) {
  const driver& cuda = home.cuda;
  const std::size_t size = order.layout->payload_size();
  constexpr std::size_t tiny = 16;  // up to here, copies from pageable memory are the faster
  const bool wants_staging = can_be_read_now(order) && size > tiny * order.layout->runs().size();
  std::byte* const staged = wants_staging ? home.stage.take(home.events, size) : nullptr;
  if (staged != nullptr) std::memcpy(staged, order.payload, size);
  const std::byte* const source = staged != nullptr ? staged : order.payload;
  copy_attributes attributes{};
  attributes.source_order = staged != nullptr || order.kind == source_kind::pinned
                                ? copy_attributes::in_stream_order
                                : copy_attributes::during_the_call;

  targets_.clear();
  sources_.clear();
  sizes_.clear();
  std::size_t index = 0;
  for_each_transfer(*order.layout, [&](CUdeviceptr target, std::size_t offset, std::size_t bytes) {
    if (index++ < begin) return;
    targets_.push_back(target);
    sources_.push_back(as_address(source + offset));
    sizes_.push_back(bytes);
  });

  // The batch call refuses the legacy stream, so borrow ours and make the two wait for each other.
  const bool borrowed = order.stream.handle == CU_STREAM_LEGACY;
  const live_stream stream = borrowed ? home.own_stream : order.stream;
  if (borrowed) home.order_after(order.stream.handle, stream.handle);
  std::size_t first = 0;
  std::size_t failed = 0;
  const CUresult status =
      cuda.copy_batch_13 != nullptr
          ? cuda.copy_batch_13(targets_.data(), sources_.data(), sizes_.data(), sizes_.size(), &attributes,
                               &first, 1, stream.handle)
          : cuda.copy_batch_12(targets_.data(), sources_.data(), sizes_.data(), sizes_.size(), &attributes,
                               &first, 1, &failed, stream.handle);
  if (status == CUDA_ERROR_NOT_SUPPORTED) return home.can_batch = false;
  try {
    cuda.check(status, "copy to the device");
    if (staged != nullptr) home.stage.fence(home.events, stream);
    if (borrowed) home.order_after(stream.handle, order.stream.handle);
  } catch (...) {
    cuda.finish(stream.handle);  // nothing else would keep a later write behind this one
    throw;
  }
  return true;
}

}  // namespace cuconst::transfer
