// The hash is a sum over the words, so that a write costs time for its own bytes only, however large the
// variable is and however many copies it must be compared with.
#include "tool/observer/contents.hpp"

#include <algorithm>
#include <cstring>

namespace cuconst::tool::observer {
namespace {

constexpr std::uint64_t word_size = 8;

}  // namespace

contents::contents(std::uint64_t size, std::string_view initial)
    : size_(size), words_((size + word_size - 1) / word_size) {
  store(0, initial.substr(0, size));
}

void contents::store(std::uint64_t offset, std::string_view bytes) {
  std::uint64_t skipped = offset % word_size;
  for (std::uint64_t index = offset / word_size; !bytes.empty(); ++index, skipped = 0) {
    const std::size_t count = std::min<std::size_t>(bytes.size(), word_size - skipped);
    std::uint64_t word = words_[index];
    if (count == word_size) {
      std::memcpy(&word, bytes.data(), word_size);
    } else {
      std::memcpy(reinterpret_cast<char*>(&word) + skipped, bytes.data(), count);
    }
    if (word != words_[index]) hash_ += mixed(word, index) - mixed(words_[index], index);
    words_[index] = word;
    bytes.remove_prefix(count);
  }
}

void contents::write(std::uint64_t offset, std::uint64_t size, const char* bytes, std::uint64_t time,
                     const origin& from) {
  const std::uint64_t end = offset + size;
  if (bytes != nullptr) store(offset, {bytes, size});
  cut_at(offset);
  cut_at(end);
  for (auto old = stretches_.lower_bound(offset); old != stretches_.end() && old->first < end;) {
    if (!old->second.seen) unseen_bytes_ -= old->second.end - old->first;
    old = old->first == offset ? std::next(old) : stretches_.erase(old);
  }
  stretches_[offset] = {end, time, bytes != nullptr, from};
  if (bytes == nullptr) unseen_bytes_ += size;
  last_write_ = time;
}

void contents::cut_at(std::uint64_t offset) {
  const auto found = first_ending_after(offset);
  if (found == stretches_.end() || found->first >= offset) return;
  stretches_.emplace(offset, found->second);
  stretches_[found->first].end = offset;
}

std::map<std::uint64_t, contents::stretch>::const_iterator contents::first_ending_after(
    std::uint64_t offset) const {
  const auto next = stretches_.upper_bound(offset);
  return next != stretches_.begin() && std::prev(next)->second.end > offset ? std::prev(next) : next;
}

std::uint64_t contents::time_of(std::uint64_t offset) const {
  const auto found = first_ending_after(offset);
  return found != stretches_.end() && found->first <= offset ? found->second.time : 0;
}

}  // namespace cuconst::tool::observer
