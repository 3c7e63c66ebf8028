// The layout is not documented; it is the same from CUDA 12.0 to 13.2. Headers vary in size, and the flags,
// not the toolkit's version, say which compression an entry has.
#include "tool/device/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <new>

namespace cuconst::tool {
namespace {

constexpr std::uint32_t container_magic = 0xBA55ED50;
constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_one_architecture = 0x10'0000;  // sm_90a
constexpr std::uint64_t flag_one_family = 0x20'0000;        // sm_100f
constexpr std::uint64_t largest_entry = std::uint64_t{1} << 30;
constexpr std::size_t most_entries = 1024;

struct entry_header {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t payload_size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint32_t format_version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_size;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t unpacked_size;
};
static_assert(sizeof(entry_header) == 64);

// What the compressed bytes themselves allow, so that a false size is refused before it is allocated.
bool can_unpack_to_stated_size(const fatbin_entry& entry) {
  constexpr std::uint64_t best_lz4_ratio = 255;
  if ((entry.flags & flag_zstd) == 0) return entry.unpacked_size <= entry.payload.size() * best_lz4_ratio;
  const auto size = ZSTD_getFrameContentSize(entry.payload.data(), entry.payload.size());
  return size == entry.unpacked_size || size == ZSTD_CONTENTSIZE_UNKNOWN;
}

}  // namespace

std::uint64_t fatbin_size(bytes header) {
  if (header.read<std::uint32_t>(0) != container_magic || header.read<std::uint16_t>(4) != 1 ||
      header.read<std::uint16_t>(6) != fatbin_header_size) {
    throw error("has a fat binary that is damaged or of an unknown version");
  }
  const auto entries_size = header.read<std::uint64_t>(8);
  if (entries_size > largest_entry * most_entries) throw error("has a fat binary of an impossible size");
  return fatbin_header_size + entries_size;
}

std::vector<fatbin_entry> fatbin_entries(bytes container) {
  std::vector<fatbin_entry> entries;
  bytes rest = container.sub(0, fatbin_size(container)).from(fatbin_header_size);
  while (!rest.empty()) {
    if (entries.size() == most_entries) throw error("has a fat binary with over 1,024 entries, the limit");
    const auto header = rest.read<entry_header>(0);
    if (header.header_size < sizeof header) throw error("has a fat binary entry with a damaged header");
    fatbin_entry entry;
    entry.kind = header.kind;
    entry.architecture = header.architecture;
    entry.flags = header.flags;
    entry.unpacked_size = header.payload_size;
    entry.payload = rest.sub(header.header_size, header.payload_size);
    if (header.name_size != 0) entry.source = rest.sub(header.name_offset, header.name_size).string_at(0);
    rest = rest.from(header.header_size + header.payload_size);
    if (is_compressed(entry)) {
      entry.payload = entry.payload.sub(0, header.compressed_size);
      entry.unpacked_size = header.unpacked_size;
    }
    if (entry.unpacked_size > largest_entry || entry.payload.size() > largest_entry) {
      throw error("has a fat binary entry that unpacks to over 1 GiB, the limit");
    }
    entries.push_back(entry);
  }
  return entries;
}

const fatbin_entry* newest_entry(const std::vector<fatbin_entry>& entries, std::uint16_t kind) {
  const fatbin_entry* best = nullptr;
  for (const fatbin_entry& entry : entries) {
    if (entry.kind == kind && (best == nullptr || entry.architecture > best->architecture)) best = &entry;
  }
  return best;
}

std::vector<std::string> architectures_of(bytes container) {
  std::vector<std::string> names;
  for (const fatbin_entry& entry : fatbin_entries(container)) {
    const char* prefix = entry.kind == fatbin_entry::cubin ? "sm_"
                         : entry.kind == fatbin_entry::ptx ? "compute_"
                                                           : "lto_";
    std::string& name = names.emplace_back(prefix + std::to_string(entry.architecture));
    if ((entry.flags & flag_one_architecture) != 0) name += 'a';
    if ((entry.flags & flag_one_family) != 0) name += 'f';
  }
  return names;
}

bool is_compressed(const fatbin_entry& entry) { return (entry.flags & (flag_lz4 | flag_zstd)) != 0; }

bytes unpack(const fatbin_entry& entry, std::string& buffer) {
  if (!is_compressed(entry)) return entry.payload;
  bool whole = can_unpack_to_stated_size(entry);
  if (whole) {
    buffer.resize(entry.unpacked_size);
    if ((entry.flags & flag_zstd) != 0) {
      const std::size_t result =
          ZSTD_decompress(buffer.data(), buffer.size(), entry.payload.data(), entry.payload.size());
      if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      whole = result == buffer.size();
    } else {
      const int size = static_cast<int>(buffer.size());
      whole = LZ4_decompress_safe(entry.payload.data(), buffer.data(), static_cast<int>(entry.payload.size()),
                                  size) == size;
    }
  }
  if (!whole) throw error("has compressed device code that is damaged");
  return bytes(buffer);
}

}  // namespace cuconst::tool
