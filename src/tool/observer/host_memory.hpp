// Reads the source of a write, where that can be done safely and gives the bytes that the device will get.
// The driver accepts a device address even as the source of a host-to-device copy. And a copy from pinned
// memory happens later, by when work that is queued already may have changed the source.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <string>

namespace cuconst::tool::observer {

class host_memory {
 public:
  enum class kind { pinned, managed };

  void add(std::uint64_t start, std::uint64_t size, kind sort);
  void remove(std::uint64_t start);
  std::uint64_t revision() const { return revision_; }

  // A copy to this address, or a host function, was queued.
  void expect_write(std::uint64_t address);
  void expect_host_function() { host_function_queued_ = true; }
  // The program waited for the device.
  void settle();

  // Whether it is ordinary host memory: not pinned, not managed and not on a device.
  bool is_pageable(std::uint64_t address);

  // When the device takes the bytes: during the call, in stream order if they are pinned, or at a replay.
  enum class moment { now, queued, replay };

  // Whether the bytes that are there now may be read, and are those that the device will get.
  bool is_settled(std::uint64_t start, moment when);
  // Null if the bytes cannot be seen. Otherwise good until the next call.
  const char* read(std::uint64_t start, std::uint64_t size, moment when);

 private:
  struct block {
    std::uint64_t size;
    kind sort;
    std::uint64_t awaited_in = 0;
  };

  block* block_of(std::uint64_t address);

  std::map<std::uint64_t, block> blocks_;
  std::uint64_t waits_ = 1;
  bool host_function_queued_ = false;
  pid_t process_ = getpid();
  std::string buffer_;
  alignas(64) std::atomic<std::uint64_t> revision_{0};  // every thread reads it, so it has a cache line
};

}  // namespace cuconst::tool::observer
