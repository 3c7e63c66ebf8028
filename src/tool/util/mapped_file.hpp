// A file mapped into memory, so that only the pages that a reader touches cost anything. The mapping is
// private: relocations can be applied to it, and never reach the disk.
#pragma once

#include <string>

#include "tool/util/bytes.hpp"

namespace cuconst::tool {

class mapped_file {
 public:
  // Throws if the path is missing, unreadable, empty or not a regular file.
  explicit mapped_file(const std::string& path);
  ~mapped_file();
  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;

  bytes content() const { return {address_, size_}; }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace cuconst::tool
