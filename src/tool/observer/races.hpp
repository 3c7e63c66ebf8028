// Tells when a launch may read another value of one constant than was meant for it. There are three ways:
//
//   with_launch     a write and the launch are in no order, whichever was called first
//   between_writes  two writes are in no order, so that either may be the last
//   between_calls   CUDA has all in order, but another thread's write came between a thread's own write and
//                   its launch
//
// Each counts only where the bytes differ, and in the fields that the kernel reads.
#pragma once

#include <bitset>
#include <deque>
#include <optional>
#include <string>

#include "tool/observer/contents.hpp"
#include "tool/observer/fields.hpp"
#include "tool/observer/module_image.hpp"
#include "tool/observer/order.hpp"

namespace cuconst::tool::observer {

// A read or a write, as it is queued.
struct queued_access {
  stamp at;
  origin from;
};

struct race {
  hazard::form kind;
  const kernel* reader;
  const kernel_read* read;
  bool is_indexed;  // so the kernel may not read the bytes that differ
  differing_bytes values;
  call_stack launch;
  call_stack write;
  call_stack other_write;
};

class race_watch {
 public:
  // Call it before `value` changes. `after` is the clock of the write's stream.
  std::vector<race> write(std::string_view value, byte_span span, const char* bytes, const clock& after,
                          const queued_access& made);
  std::optional<race> launch(std::string_view value, const kernel& reader, const kernel_read& read,
                             const clock& after, const queued_access& made);
  // The value or the order is not known any more.
  void forget();

 private:
  // What is older counts as done.
  static constexpr std::size_t most_writes = 32;

  struct recent_write : queued_access {
    std::uint64_t version;  // from 1
    byte_span span;
    std::string bytes;
    std::string replaced;  // empty if they were the same
    // The overlapping writes that come after it, by their distance in versions.
    std::bitset<most_writes> followers = {};
    call_stack rival = nullptr;  // a write in no order with it that has other bytes
    bool was_read = false;
  };
  struct pending_read : queued_access {
    std::uint64_t version;  // of the last write that was called before it
    const kernel* reader;
    const kernel_read* read;
    byte_span own_part = {};  // what was last written for it, if that is known
    call_stack own_write = nullptr;
  };
  // One that another thread replaced before any launch read it.
  struct overwritten_write {
    origin from;
    byte_span span;
    std::string bytes;
    call_stack rival;
    bool is_rival_a_launcher;  // its thread has launched kernels too
  };

  template <class Test>
  std::string value_after(std::string_view value, byte_span span, Test counts) const;
  std::optional<race> compare(hazard::form kind, const pending_read& read, const value_pair& values,
                              bool may_be_indexed) const;
  bool has_recent_change() const { return last_change_ + writes_.size() > version_; }
  bool is_same_part(const pending_read& read, byte_span written, std::uint64_t size) const;
  void note_replaced(byte_span span, const char* bytes, const clock& after, const origin& from);
  std::vector<byte_span> parts_left(std::size_t index, const clock& after) const;
  void find_own_write(pending_read& read, const clock& after) const;
  std::optional<race> race_with_writes(std::string_view value, const pending_read& read, const clock& after);
  std::optional<race> race_between_writes(std::string_view value, const pending_read& read,
                                          const clock& after) const;
  std::optional<race> race_between_calls(std::string_view value, const pending_read& read);

  std::deque<recent_write> writes_;
  std::uint64_t kept_bytes_ = 0;
  std::uint64_t version_ = 0;
  std::uint64_t last_change_ = 0;  // a version
  bool has_parts_ = false;         // some write did not start at the first byte
  std::vector<pending_read> reads_;
  std::vector<overwritten_write> overwritten_;
  bool was_overwritten_before_ = false;
};

}  // namespace cuconst::tool::observer
