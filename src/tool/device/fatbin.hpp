// nvcc stores the device code of one source file, or of one device link, in a fat binary: a container with an
// entry for each architecture. An entry holds PTX text, a cubin or some intermediate code, and may be
// compressed. Host code reaches a container through a 24-byte wrapper, whose address it hands to the CUDA
// runtime. A file's tile kernels and their variables are a module of their own, in a second container.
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
  // These two cannot be read, but hold the same program as any PTX or cubin beside them.
  static constexpr std::uint16_t link_time_code = 8;
  static constexpr std::uint16_t tile_code = 0x80;

  std::uint16_t kind = 0;
  std::uint32_t architecture = 0;
  std::string_view source;  // only with -G or -lineinfo
  std::uint64_t flags = 0;
  std::uint64_t unpacked_size = 0;
  bytes payload;
  // With --concat several entries are packed as one payload, of which this one's content is a part.
  std::uint64_t part_offset = 0;
  std::uint64_t part_size = 0;

  bool is_readable() const { return kind == ptx || kind == cubin; }
  bool is_of_known_kind() const { return is_readable() || kind == link_time_code || kind == tile_code; }
};

constexpr std::size_t fatbin_header_size = 16;

// The size of a whole container, from its first `fatbin_header_size` bytes. Throws if they are not a header.
std::uint64_t fatbin_size(bytes header);

// The entries of the container with which `container` starts, those of unknown kinds included.
std::vector<fatbin_entry> fatbin_entries(bytes container);

// The entry of this kind for the newest architecture, or null.
const fatbin_entry* newest_entry(const std::vector<fatbin_entry>& entries, std::uint16_t kind);

// Empty if the container has PTX or a cubin, or no entries. Otherwise what it has instead and what to do
// about it, to follow "the device code is only".
std::string why_unreadable(const std::vector<fatbin_entry>& entries);

// The containers that the linker has laid end to end in a section.
std::vector<bytes> containers_in(bytes section);

// As nvcc's -gencode names them: `sm_90` for machine code, and `compute_90` for PTX.
std::vector<std::string> architectures_of(bytes container);

bool is_compressed(const fatbin_entry& entry);

// An entry's content: its own bytes or, if they are compressed, bytes in `buffer`.
bytes unpack(const fatbin_entry& entry, std::string& buffer);

// Whether these first four bytes are those of a container.
bool is_fatbin(bytes start);

// A container with this one entry.
std::string fatbin_of(std::uint16_t kind, bytes content);

}  // namespace cuconst::tool
