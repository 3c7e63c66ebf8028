// nvcc stores the device code of one source file, or of one device link, in a fat binary: a container with an
// entry for each architecture. An entry holds PTX text, a cubin or link-time IR, and may be compressed. Host
// code reaches a container through a 24-byte wrapper, whose address it hands to the CUDA runtime.
#pragma once

#include <string>
#include <vector>

#include "tool/util/bytes.hpp"

namespace cuconst::tool {

struct fatbin_wrapper {
  static constexpr std::uint32_t expected_magic = 0x466243B1;
  static constexpr std::uint32_t of_module = 1;
  static constexpr std::uint32_t of_device_link = 2;

  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t container;
  // Only for a device link in a running program: a null-ended array of its modules' containers.
  std::uint64_t modules;
};

struct fatbin_entry {
  static constexpr std::uint16_t ptx = 1;
  static constexpr std::uint16_t cubin = 2;

  std::uint16_t kind = 0;
  std::uint32_t architecture = 0;
  std::string_view source;  // only with -G or -lineinfo
  std::uint64_t flags = 0;
  std::uint64_t unpacked_size = 0;
  bytes payload;
};

constexpr std::size_t fatbin_header_size = 16;

// The size of a whole container, from its first `fatbin_header_size` bytes. Throws if they are not a header.
std::uint64_t fatbin_size(bytes header);

// The entries of the container with which `container` starts.
std::vector<fatbin_entry> fatbin_entries(bytes container);

// The entry of this kind for the newest architecture, or null.
const fatbin_entry* newest_entry(const std::vector<fatbin_entry>& entries, std::uint16_t kind);

// As nvcc's -gencode names them: `sm_90` for machine code, and `compute_90` for PTX.
std::vector<std::string> architectures_of(bytes container);

bool is_compressed(const fatbin_entry& entry);

// An entry's content: its own bytes or, if they are compressed, bytes in `buffer`.
bytes unpack(const fatbin_entry& entry, std::string& buffer);

}  // namespace cuconst::tool
