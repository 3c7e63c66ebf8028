#include "plan.hpp"

#include <algorithm>
#include <cstring>

#include "gpu_context.hpp"

namespace CUCONST_LIB {
namespace {

// True if `next`, which starts no earlier, touches `last` at the same distance in every copy.
bool continues(const run& last, const run& next) {
  if (next.target(0) > last.target(0) + last.size) return false;
  if (last.sites == next.sites) return true;
  if (last.sites->size() != next.sites->size()) return false;
  for (std::size_t i = 0; i < last.sites->size(); ++i) {
    const address allocation = (*last.sites)[i].allocation;
    if (allocation == 0 || allocation != (*next.sites)[i].allocation) return false;
    if (next.target(i) - last.target(i) != next.target(0) - last.target(0)) return false;
  }
  return true;
}

}  // namespace

void plan::add(const vector<site>& sites, std::size_t offset, const void* data, std::size_t size) {
  if (size != 0 && !sites.empty()) pieces_.push_back({{&sites, offset, size, 0}, data});
}

void plan::join() {
  runs_.clear();
  by_address_.clear();
  for (placed_piece& each : pieces_) by_address_.push_back(&each);
  std::sort(by_address_.begin(), by_address_.end(), [](const placed_piece* left, const placed_piece* right) {
    return left->at.target(0) < right->at.target(0);
  });
  for (placed_piece* each : by_address_) {
    run& part = each->at;
    if (runs_.empty() || !continues(runs_.back(), part))
      runs_.push_back({part.sites, part.offset, 0, payload_size()});
    run& last = runs_.back();
    const std::size_t into = part.target(0) - last.target(0);
    part.payload_offset = last.payload_offset + into;
    last.size = std::max(last.size, into + part.size);
  }
}

const std::byte* plan::pack() {
  if (pieces_.size() == 1) return static_cast<const std::byte*>(pieces_[0].data);
  if (payload_.size() < payload_size()) payload_.resize(payload_size());
  for (const placed_piece& each : pieces_)
    std::memcpy(&payload_[each.at.payload_offset], each.data, each.at.size);
  return payload_.data();
}

const char* name_of(strategy chosen) {
  switch (chosen) {
    case strategy::loop:
      return "loop";
    case strategy::words:
      return "words";
    case strategy::batch:
      return "batch";
    case strategy::scatter:
      return "scatter";
    case strategy::nodes:
      return "nodes";
    case strategy::fetch:
      return "fetch";
  }
  return "";
}

strategy choose(const workload& work) {
  // Copying on from the first copy would spare the bus, but that runs as a kernel, and so would wait for a
  // full GPU where CUDA's own upload does not.
  if (work.needs_staging && work.bytes > staging::largest) return strategy::loop;

  // Microseconds for the write and one launch, fitted to an H100 and an H200. Only their order matters.
  constexpr double never = 1e30;
  const auto transfers = static_cast<double>(work.transfers);
  const double kilobytes = static_cast<double>(work.bytes) / 1024;
  const double to_stage = work.needs_staging ? std::min(0.45 * kilobytes, 8 + 0.1 * kilobytes) : 0;
  const double to_leave_legacy = work.on_legacy_stream ? 3 + 0.1 * kilobytes : 0;

  const double by_loop = 5.5 + 2.8 * transfers + 0.15 * static_cast<double>(work.traffic) / 1024;
  const double by_words = work.words != 0 ? 3.2 + 0.72 * static_cast<double>(work.words) : never;
  const double to_batch = work.is_few_bytes ? 5.5 + 0.4 * transfers : 8 + 0.8 * transfers + to_stage;
  const double by_batch = work.can_batch && work.transfers > 1 ? to_batch + to_leave_legacy : never;

  if (by_words <= by_loop && by_words <= by_batch) return strategy::words;
  return by_batch < by_loop ? strategy::batch : strategy::loop;
}

}  // namespace CUCONST_LIB
