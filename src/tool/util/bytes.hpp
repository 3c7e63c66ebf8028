// A view of bytes that someone else owns. Every size and offset in a binary may be a lie, so the readers
// reach the bytes only through this type, which throws where a raw pointer would run off the end.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tool/util/text.hpp"

namespace cuconst::tool {

// The one error that the readers throw. Its text gives the cause; `in_file` puts the file's name in front.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Runs `work`, and names `file` in any error that it throws.
template <class Work>
auto in_file(const std::string& file, Work work) {
  try {
    return work();
  } catch (const error& cause) {
    throw error(file + ": " + cause.what());
  }
}

// Apart from `bytes::sub`, so that the compiler inlines that into the loops that scan a whole file.
[[noreturn, gnu::noinline]] inline void throw_out_of_bounds() {
  throw error("is cut short or damaged: a record lies outside its bounds");
}

class bytes {
 public:
  bytes() = default;
  bytes(const void* data, std::size_t size) : text_(static_cast<const char*>(data), size) {}
  explicit bytes(std::string_view text) : text_(text) {}

  const char* data() const { return text_.data(); }
  std::size_t size() const { return text_.size(); }
  bool empty() const { return text_.empty(); }
  std::string_view text() const { return text_; }

  bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size() && length <= size() - offset;
  }

  bytes sub(std::uint64_t offset, std::uint64_t length) const {
    if (!holds(offset, length)) throw_out_of_bounds();
    return {data() + offset, length};
  }

  bytes from(std::uint64_t offset) const { return sub(offset, size() - offset); }

  template <class T>
  T read(std::uint64_t offset) const {
    T value;
    std::memcpy(&value, sub(offset, sizeof value).data(), sizeof value);
    return value;
  }

  // Patches bytes that their owner made writable: a `mapped_file` or a buffer.
  template <class T>
  void patch(std::uint64_t offset, T value) const {
    std::memcpy(const_cast<char*>(sub(offset, sizeof value).data()), &value, sizeof value);
  }

  // The text from `offset` up to a NUL or the end.
  std::string_view string_at(std::uint64_t offset) const {
    const std::string_view rest = from(offset).text();
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::string_view text_;
};

}  // namespace cuconst::tool
