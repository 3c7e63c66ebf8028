// The kernel does the reading, through process_vm_readv, so a bad address is an error and not a crash. Only
// the thread's own stack, where most uploads come from, is read without that system call.
#include "tool/observer/host_memory.hpp"

#include <sys/uio.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "tool/observer/call_site.hpp"

namespace cuconst::tool::observer {

void host_memory::add(std::uint64_t start, std::uint64_t size, kind sort) {
  // A reset frees blocks without a word.
  blocks_.erase(blocks_.lower_bound(start), blocks_.lower_bound(start + size));
  blocks_[start] = {size, sort};
  ++revision_;
}

void host_memory::remove(std::uint64_t start) { revision_ += blocks_.erase(start); }

host_memory::block* host_memory::block_of(std::uint64_t address) {
  auto found = blocks_.upper_bound(address);
  if (found == blocks_.begin()) return nullptr;
  --found;
  return address - found->first < found->second.size ? &found->second : nullptr;
}

void host_memory::expect_write(std::uint64_t address) {
  if (block* found = block_of(address)) found->awaited_in = waits_;
}

void host_memory::settle() {
  ++waits_;
  host_function_queued_ = false;
}

bool host_memory::is_pageable(std::uint64_t address) {
  return block_of(address) == nullptr && read(address, 1, moment::now) != nullptr;
}

bool host_memory::is_settled(std::uint64_t start, moment when) {
  const block* found = block_of(start);
  // Reading managed memory would move its pages.
  if (found != nullptr && found->sort == kind::managed) return false;
  const bool is_taken_later = when == moment::replay || (when == moment::queued && found != nullptr);
  return !is_taken_later || !(host_function_queued_ || (found != nullptr && found->awaited_in == waits_));
}

const char* host_memory::read(std::uint64_t start, std::uint64_t size, moment when) {
  if (!is_settled(start, when)) return nullptr;
  if (buffer_.size() < size) buffer_.resize(size);
  if (is_on_own_stack(start, size))
    return static_cast<const char*>(std::memcpy(buffer_.data(), reinterpret_cast<const void*>(start), size));
  const iovec into{buffer_.data(), size};
  const iovec from{reinterpret_cast<void*>(start), size};
  const ssize_t count = process_vm_readv(process_, &into, 1, &from, 1, 0);
  if (count < 0 && (errno == EPERM || errno == ENOSYS)) {
    throw std::runtime_error("this system forbids process_vm_readv, by which it reads what is written");
  }
  return count == static_cast<ssize_t>(size) ? buffer_.data() : nullptr;
}

}  // namespace cuconst::tool::observer
