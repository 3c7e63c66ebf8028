// The layout is not documented; it is the same from CUDA 12.0 to 13.5. Headers vary in size, and the flags,
// not the toolkit's version, say which compression an entry has.
#include "tool/device/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <new>

#include "tool/util/lists.hpp"

namespace cuconst::tool {
namespace {

constexpr std::uint32_t container_magic = 0xBA55ED50;
constexpr std::uint16_t kind_of_concatenation = 0x100;
constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_one_architecture = 0x10'0000;  // sm_90a
constexpr std::uint64_t flag_one_family = 0x20'0000;        // sm_100f
constexpr std::uint64_t largest_entry = std::uint64_t{1} << 30;
constexpr std::size_t most_entries = 1024;

struct entry_header {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;  // inside a concatenation, where the entry's part starts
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

// `start` begins with the header, from which its offsets count.
fatbin_entry described_by(const entry_header& header, bytes start) {
  fatbin_entry entry;
  entry.kind = header.kind;
  entry.architecture = header.architecture;
  entry.flags = header.flags;
  entry.unpacked_size = entry.part_size = header.payload_size;
  if (header.name_size != 0) entry.source = start.sub(header.name_offset, header.name_size).string_at(0);
  return entry;
}

// A header is followed by the source's name, and then by the offset and size of the options and their text.
// Each text ends in a zero, and is padded to eight bytes.
std::uint64_t size_with_texts(const entry_header& header, bytes start) {
  const auto end_of = [](std::uint64_t offset, std::uint64_t size) { return (offset + size + 8) / 8 * 8; };
  std::uint64_t size = sizeof header;
  if (header.name_offset != 0) size = std::max(size, end_of(header.name_offset, header.name_size));
  if (header.options_offset == 0) return size;
  const bytes options = start.from(header.options_offset);
  return std::max(size, end_of(options.read<std::uint32_t>(0), options.read<std::uint32_t>(4)));
}

void add_entry(const fatbin_entry& entry, std::vector<fatbin_entry>& to) {
  if (to.size() == most_entries) throw error("has a fat binary with over 1,024 entries, the limit");
  to.push_back(entry);
}

// In the place of its options, a concatenation has the number of its parts, four more bytes, and the header
// of each. If the parts do not add up to the whole, the layout has changed, and the entry stays unknown.
void add_parts(const fatbin_entry& whole, bytes list, std::vector<fatbin_entry>& to) {
  std::vector<fatbin_entry> parts;
  std::uint64_t end = 0;
  const auto count = list.read<std::uint32_t>(0);
  for (std::uint64_t at = 8; parts.size() < count && list.holds(at, sizeof(entry_header));) {
    const auto header = list.read<entry_header>(at);
    fatbin_entry part = described_by(header, list.from(at));
    if (header.header_size != end || part.part_size > whole.unpacked_size - end || is_compressed(part)) break;
    part.part_offset = end;
    part.payload = whole.payload;
    part.unpacked_size = whole.unpacked_size;
    part.flags |= whole.flags & (flag_lz4 | flag_zstd);
    add_entry(part, parts);
    end += part.part_size;
    at += size_with_texts(header, list.from(at));
  }
  if (count == 0 || parts.size() != count) return add_entry(whole, to);
  for (const fatbin_entry& part : parts) add_entry(part, to);
}

std::string prefix_of_architecture(std::uint16_t kind) {
  switch (kind) {
    case fatbin_entry::cubin:
      return "sm_";
    case fatbin_entry::ptx:
      return "compute_";
    case fatbin_entry::link_time_code:
      return "lto_";
    case fatbin_entry::tile_code:
      return "tile_";
    default:
      return "unknown_";
  }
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
    const auto header = rest.read<entry_header>(0);
    if (header.header_size < sizeof header) throw error("has a fat binary entry with a damaged header");
    fatbin_entry entry = described_by(header, rest);
    entry.payload = rest.sub(header.header_size, header.payload_size);
    if (is_compressed(entry)) {
      entry.payload = entry.payload.sub(0, header.compressed_size);
      entry.unpacked_size = entry.part_size = header.unpacked_size;
    }
    if (entry.unpacked_size > largest_entry || entry.payload.size() > largest_entry) {
      throw error("has a fat binary entry that unpacks to over 1 GiB, the limit");
    }
    if (header.kind == kind_of_concatenation) {
      add_parts(entry, rest.sub(0, header.header_size).from(header.options_offset), entries);
    } else {
      add_entry(entry, entries);
    }
    rest = rest.from(header.header_size + header.payload_size);
  }
  return entries;
}

std::string why_unreadable(const std::vector<fatbin_entry>& entries) {
  if (entries.empty() || any(entries, [](const fatbin_entry& each) { return each.is_readable(); })) return {};
  switch (entries[0].kind) {
    case fatbin_entry::link_time_code:
      return "link-time optimisation (LTO) code, which cannot be read; "
             "build it with PTX too (code=[lto_NN,compute_NN])";
    case fatbin_entry::tile_code:
      return "Tile IR, which cannot be read; build it for a card too, as -arch=sm_NN does";
    default:
      return "of a kind (" + std::to_string(entries[0].kind) + ") that this version of cuconst does not know";
  }
}

// There are zeros between them, for alignment.
std::vector<bytes> containers_in(bytes section) {
  std::vector<bytes> found;
  for (std::size_t at = 0; (at = section.text().find_first_not_of('\0', at)) != std::string_view::npos;) {
    at += found.emplace_back(section.sub(at, fatbin_size(section.from(at)))).size();
  }
  return found;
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
    std::string& name =
        names.emplace_back(prefix_of_architecture(entry.kind) + std::to_string(entry.architecture));
    if ((entry.flags & flag_one_architecture) != 0) name += 'a';
    if ((entry.flags & flag_one_family) != 0) name += 'f';
  }
  return names;
}

bool is_compressed(const fatbin_entry& entry) { return (entry.flags & (flag_lz4 | flag_zstd)) != 0; }

bytes unpack(const fatbin_entry& entry, std::string& buffer) {
  if (!is_compressed(entry)) return entry.payload.sub(entry.part_offset, entry.part_size);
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
  return bytes(buffer).sub(entry.part_offset, entry.part_size);
}

bool is_fatbin(bytes start) { return start.read<std::uint32_t>(0) == container_magic; }

std::string fatbin_of(std::uint16_t kind, bytes content) {
  entry_header header{};
  header.kind = kind;
  header.header_size = sizeof header;
  header.payload_size = content.size();
  std::string container(fatbin_header_size + sizeof header, '\0');
  const bytes headers(container);
  headers.patch(0, container_magic);
  headers.patch<std::uint16_t>(4, 1);
  headers.patch<std::uint16_t>(6, fatbin_header_size);
  headers.patch<std::uint64_t>(8, sizeof header + content.size());
  headers.patch(fatbin_header_size, header);
  return container.append(content.text());
}

}  // namespace cuconst::tool
