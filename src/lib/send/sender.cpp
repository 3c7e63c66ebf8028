#include "sender.hpp"

#include <cstring>

namespace CUCONST_LIB {

// Lists a transfer for each run in each copy.
void sender::list_transfers(address payload) {
  listed_.targets.clear();
  listed_.sources.clear();
  listed_.sizes.clear();
  for (const run& part : layout_.runs()) {
    const address source = payload + part.payload_offset;
    for (std::size_t copy = 0; copy < part.sites->size(); ++copy) {
      if (part.target(copy) == source) continue;
      listed_.targets.push_back(part.target(copy));
      listed_.sources.push_back(source);
      listed_.sizes.push_back(part.size);
    }
  }
}

workload sender::measure(source_kind kind) const {
  workload work;
  bool can_be_words = kind == source_kind::pageable && device_.can_write_words;
  for (std::size_t i = 0; i < listed_.count(); ++i) {
    work.traffic += listed_.sizes[i];
    work.words += (listed_.targets[i] % 8 + listed_.sizes[i] + 7) / 8;
    can_be_words = can_be_words && listed_.targets[i] % 4 == 0 && listed_.sizes[i] % 4 == 0;
  }
  if (!can_be_words) work.words = 0;
  work.transfers = listed_.count();
  work.bytes = layout_.payload_size();
  // The batch call promises to read pageable memory before it returns, but reads a large source later. So
  // only a few bytes go that way, for which it is the faster.
  constexpr std::size_t few_in_each_run = 16;
  constexpr std::size_t few_in_all = 4096;
  work.is_few_bytes = kind == source_kind::pageable &&
                      work.bytes <= few_in_each_run * layout_.runs().size() && work.bytes <= few_in_all;
  work.needs_staging = kind == source_kind::pageable && !work.is_few_bytes;
  work.can_batch = device_.can_batch;
  work.on_legacy_stream = stream_.handle == legacy_stream();
  return work;
}

void sender::send_listed(gpu::direction way) {
  for (std::size_t i = 0; i < listed_.count(); ++i) {
    driver_.copy(listed_.targets[i], listed_.sources[i], listed_.sizes[i], way, stream_.handle);
  }
}

// Copies the payload to the loan, and lists that as the source. Returns false if the loan has no room.
bool sender::stage(const staging::loan& staged, address payload) {
  if (staged.room == nullptr) return false;
  std::memcpy(staged.room, reinterpret_cast<const void*>(payload), layout_.payload_size());
  for (address& source : listed_.sources) source += number(staged.room) - payload;
  return true;
}

// A loop of copies that does not make the host wait. Returns false if there is no staging memory to spare.
bool sender::send_staged(address payload) {
  const staging::loan staged(device_, layout_.payload_size());
  if (!stage(staged, payload)) return false;
  try {
    send_listed(gpu::direction::upload);
  } catch (const failure&) {
    staged.keep_for(stream_);  // some of the copies may be queued
    throw;
  }
  staged.keep_for(stream_);
  return true;
}

// The batch call refuses the legacy stream, so borrow another and make the two wait for each other. It is a
// blocking one, so that CUDA also orders it against what other threads put on the legacy stream meanwhile.
bool sender::batch_in_place_of_legacy(bool are_sources_known) {
  const std::lock_guard lock(device_.mutex);
  if (device_.joint == nullptr) device_.joint = device_.create_event();
  if (device_.borrowed == nullptr) {
    const entered inside(driver_, device_.handle);
    device_.borrowed = driver_.create_stream(true);
  }
  // A wait keeps its meaning when the event is recorded again.
  const auto join = [this](stream_handle earlier, stream_handle later) {
    driver_.record(device_.joint, earlier);
    driver_.order_after(device_.joint, later);
  };
  join(stream_.handle, device_.borrowed);
  if (!driver_.copy_batch(listed_, are_sources_known, device_.borrowed)) return false;
  try {
    join(device_.borrowed, stream_.handle);
  } catch (const failure&) {
    driver_.finish(device_.borrowed);  // nothing else would keep a later write behind this one
    throw;
  }
  return true;
}

// Returns false if there is no staging memory to spare, or the device has no batched copy after all.
bool sender::send_batch(address payload, const workload& work) {
  const staging::loan staged(device_, work.needs_staging ? work.bytes : 0);
  if (work.needs_staging && !stage(staged, payload)) return false;
  const bool is_sent = work.on_legacy_stream
                           ? batch_in_place_of_legacy(!work.is_few_bytes)
                           : driver_.copy_batch(listed_, !work.is_few_bytes, stream_.handle);
  if (!is_sent) device_.can_batch = false;
  if (is_sent && work.needs_staging) staged.keep_for(stream_);
  return is_sent;
}

strategy sender::send(address payload, source_kind kind) {
  list_transfers(payload);
  // A captured call keeps its nodes in one chain, where a program that changes them later can find them.
  if (kind == source_kind::device || stream_.is_captured()) {
    send_listed(kind == source_kind::device ? gpu::direction::any : gpu::direction::upload);
    return strategy::loop;
  }
  if (kind == source_kind::pageable && device_.facts.uploads_wait && send_staged(payload))
    return strategy::loop;

  workload work = measure(kind);
  if (choose(work) == strategy::words) {
    if (driver_.write_words(listed_, stream_.handle)) return strategy::words;
    device_.can_write_words = false;
    work.words = 0;
  }
  if (choose(work) == strategy::batch) {
    if (send_batch(payload, work)) return strategy::batch;
    list_transfers(payload);
  }
  send_listed(gpu::direction::upload);
  return strategy::loop;
}

strategy sender::capture(address stored) {
  list_transfers(stored);
  if (listed_.count() != 0) driver_.capture_copies(listed_, device_.handle, stream_.handle);
  return strategy::nodes;
}

strategy sender::fetch(address for_kernels, address stored, void* kernel) {
  driver_.scatter(kernel, {&stored, 1, for_kernels, layout_.payload_size(), false}, stream_.handle);
  capture(stored);
  return strategy::fetch;
}

strategy sender::scatter(address payload, address stored, void* kernel) {
  for (const run& part : layout_.runs()) {
    // A small run travels in the kernel's parameter. The kernel reads a larger one from device memory.
    const bool is_small = part.size <= gpu::largest_in_parameter;
    address source = payload + part.payload_offset;
    if (!is_small && stored == 0)
      driver_.copy(part.target(0), source, part.size, gpu::direction::upload, stream_.handle);
    if (!is_small) source = stored != 0 ? stored + part.payload_offset : part.target(0);
    listed_.targets.clear();
    for (std::size_t copy = 0; copy < part.sites->size(); ++copy) {
      if (part.target(copy) != source) listed_.targets.push_back(part.target(copy));
    }
    driver_.scatter(kernel, {listed_.targets.data(), listed_.targets.size(), source, part.size, is_small},
                    stream_.handle);
  }
  return strategy::scatter;
}

}  // namespace CUCONST_LIB
