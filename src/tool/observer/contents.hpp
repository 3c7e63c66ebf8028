// The observer's picture of one copy: its bytes, and for each stretch of them the write that came last.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "tool/observer/call_site.hpp"

namespace cuconst::tool::observer {

// A thread, at some point between two of its launches.
struct caller {
  std::uint64_t thread = 0;
  std::uint64_t launches = 0;

  bool operator==(const caller& other) const { return thread == other.thread && launches == other.launches; }
};

struct origin {
  caller who;
  call_stack stack;
};

// SplitMix64's mixing function.
inline std::uint64_t mixed(std::uint64_t word, std::uint64_t index) {
  word += (index + 1) * 0x9E3779B97F4A7C15;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
  return word ^ (word >> 31);
}

class contents {
 public:
  struct stretch {
    std::uint64_t end;
    std::uint64_t time;  // from 1
    bool seen;           // false if the observer could not see the bytes
    origin from;
  };

  // The bytes after `initial` are zero.
  contents(std::uint64_t size, std::string_view initial);

  // `bytes` is null if they are unseen.
  void write(std::uint64_t offset, std::uint64_t size, const char* bytes, std::uint64_t time,
             const origin& from);

  std::string_view bytes() const { return {reinterpret_cast<const char*>(words_.data()), size_}; }
  // By their first byte. What was never written is in none.
  const std::map<std::uint64_t, stretch>& stretches() const { return stretches_; }
  std::map<std::uint64_t, stretch>::const_iterator first_ending_after(std::uint64_t offset) const;
  // When the byte at `offset` was last written, or 0.
  std::uint64_t time_of(std::uint64_t offset) const;
  std::uint64_t last_write() const { return last_write_; }
  bool all_seen() const { return unseen_bytes_ == 0; }

  // Whether both are known to hold the same bytes throughout. It takes constant time.
  bool same_as(const contents& other) const { return hash_ == other.hash_ && all_seen() && other.all_seen(); }

 private:
  void store(std::uint64_t offset, std::string_view bytes);
  void cut_at(std::uint64_t offset);

  std::uint64_t size_;
  std::vector<std::uint64_t> words_;
  std::uint64_t hash_ = 0;
  std::map<std::uint64_t, stretch> stretches_;
  std::uint64_t unseen_bytes_ = 0;
  std::uint64_t last_write_ = 0;
};

}  // namespace cuconst::tool::observer
