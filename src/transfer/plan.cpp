#include "transfer/plan.hpp"

#include <algorithm>
#include <cstring>

namespace cuconst::transfer {
namespace {

CUdeviceptr start_of(const run& range) { return range.sites->front().address + range.offset; }

// True if `next`, which starts no earlier, touches `last` at the same distance in every copy.
bool joins(const run& last, const run& next) {
  if (start_of(next) > start_of(last) + last.size) return false;
  if (last.sites == next.sites) return true;
  const CUdeviceptr distance = next.sites->front().address - last.sites->front().address;
  return std::equal(last.sites->begin(), last.sites->end(), next.sites->begin(), next.sites->end(),
                    [distance](const site& left, const site& right) {
                      return right.address - left.address == distance && left.allocation != 0 &&
                             left.allocation == right.allocation;
                    });
}

}  // namespace

void plan::lay_out(context& home, const detail::piece* pieces, std::size_t count) {
  placements_.clear();
  for (std::size_t i = 0; i < count; ++i) {
    const detail::piece& part = pieces[i];
    const std::vector<site>& sites = home.of(registry::variable_at(part.target.start)).sites;
    if (part.size == 0 || sites.empty()) continue;
    placements_.push_back({i, {&sites, part.target.start.offset + part.offset, part.size, 0}});
  }
  const auto sort_by = [this](auto key) {
    if (placements_.size() < 2) return;
    std::sort(placements_.begin(), placements_.end(),
              [key](const placement& a, const placement& b) { return key(a) < key(b); });
  };
  sort_by([](const placement& each) { return start_of(each.at); });

  runs_.clear();
  payload_size_ = 0;
  for (placement& each : placements_) {
    if (runs_.empty() || !joins(runs_.back(), each.at)) {
      runs_.push_back({each.at.sites, each.at.offset, 0, payload_size_});
    }
    run& last = runs_.back();
    const std::size_t into = start_of(each.at) - start_of(last);
    each.at.payload_offset = last.payload_offset + into;
    last.size = std::max(last.size, into + each.at.size);
    payload_size_ = last.payload_offset + last.size;
  }
  sort_by([](const placement& each) { return each.piece; });
}

void plan::pack(const detail::piece* pieces, std::byte* payload) const {
  for (const placement& each : placements_) {
    std::memcpy(payload + each.at.payload_offset, pieces[each.piece].data, each.at.size);
  }
}

}  // namespace cuconst::transfer
