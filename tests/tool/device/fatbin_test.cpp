// Containers made by hand, so that they can have sizes that nvcc would never write.
#include "tool/device/fatbin.hpp"

#include <gtest/gtest.h>
#include <lz4.h>
#include <zstd.h>

#include "tool/device/device_code.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

std::string entry_of(std::uint16_t kind, const std::string& payload, std::uint64_t flags = 0,
                     std::uint64_t unpacked = 0, std::uint32_t architecture = 90) {
  std::string entry(64, '\0');
  const bytes header(entry);
  header.patch(0, kind);
  header.patch<std::uint32_t>(4, 64);
  header.patch<std::uint64_t>(8, payload.size());
  header.patch<std::uint32_t>(16, flags != 0 ? payload.size() : 0);
  header.patch(28, architecture);
  header.patch(40, flags);
  header.patch(56, unpacked);
  return entry + payload;
}

std::string container_of(const std::string& entries) {
  std::string header("\x50\xED\x55\xBA\1\0\x10\0........", 16);
  bytes(header).patch<std::uint64_t>(8, entries.size());
  return header + entries;
}

std::string unpacked(const std::string& entry) {
  const std::string container = container_of(entry);
  std::string buffer;
  return std::string(unpack(fatbin_entries(bytes(container)).at(0), buffer).text());
}

TEST(Fatbin, UnpacksEachCompressionToExactlyItsStatedSize) {
  const std::string text(1000, 'x');
  std::string lz4(100, '\0');
  std::string zstd(100, '\0');
  lz4.resize(LZ4_compress_default(text.data(), lz4.data(), 1000, 100));
  zstd.resize(ZSTD_compress(zstd.data(), 100, text.data(), 1000, 1));
  EXPECT_EQ(unpacked(entry_of(1, text)), text);
  for (const auto& [payload, flag] : {std::pair(lz4, 0x2000), std::pair(zstd, 0x8000)}) {
    EXPECT_EQ(unpacked(entry_of(1, payload, flag, 1000)), text);
    EXPECT_THROW(unpacked(entry_of(1, payload, flag, 999)), error);
    EXPECT_THROW(unpacked(entry_of(1, payload, flag, 1001)), error);
  }
}

TEST(Fatbin, RefusesSizesPastTheLimitsFromTheHeadersAlone) {
  const std::uint64_t gibibyte = 1 << 30;
  EXPECT_NO_THROW(fatbin_entries(bytes(container_of(entry_of(1, "x", 0x8000, gibibyte)))));
  EXPECT_THROW(fatbin_entries(bytes(container_of(entry_of(1, "x", 0x8000, gibibyte + 1)))), error);
  std::string entries;
  for (int count = 0; count < 1024; ++count) entries += entry_of(1, "");
  EXPECT_EQ(fatbin_entries(bytes(container_of(entries))).size(), 1024);
  EXPECT_THROW(fatbin_entries(bytes(container_of(entries + entry_of(1, "")))), error);
}

TEST(Fatbin, DeviceCodeComesFromTheNewestPtxAndNeverFromLinkTimeCode) {
  const std::string link_time = entry_of(8, "not readable", 0x8000, 99);
  EXPECT_EQ(read_device_code(bytes(container_of(link_time))).form, code_form::none);
  const std::string all = link_time + entry_of(1, ".version 8.0 .const .u32 newer;", 0, 0, 90) +
                          entry_of(1, ".version 8.0 .const .u32 older;", 0, 0, 80);
  EXPECT_EQ(read_device_code(bytes(container_of(all))).variables.at(0).name, "newer");
}

// As --concat makes it: the headers of the parts stand where the options would, and one payload has them all.
std::string concatenation_of(const std::string& first, const std::string& second, std::uint32_t second_at) {
  std::string parts = entry_of(2, "", 0, 0, 80) + entry_of(2, "", 0, 0, 90);
  bytes(parts).patch<std::uint32_t>(4, 0);
  bytes(parts).patch<std::uint64_t>(8, first.size());
  bytes(parts).patch<std::uint32_t>(64 + 4, second_at);
  bytes(parts).patch<std::uint64_t>(64 + 8, second.size());
  const std::string list = std::string("\2\0\0\0\0\0\0\0", 8) + parts;
  const std::string whole = first + second;
  std::string packed(100, '\0');
  packed.resize(ZSTD_compress(packed.data(), 100, whole.data(), whole.size(), 1));
  std::string entry = entry_of(0x100, packed, 0x8000, whole.size()).insert(64, list);
  bytes(entry).patch<std::uint32_t>(4, 64 + list.size());
  bytes(entry).patch<std::uint32_t>(20, 64);
  return container_of(entry);
}

TEST(Fatbin, AConcatenationGivesEachOfItsParts) {
  const std::string container = concatenation_of("older", "the newer", 5);
  const std::vector<fatbin_entry> entries = fatbin_entries(bytes(container));
  EXPECT_EQ(architectures_of(bytes(container)), (std::vector<std::string>{"sm_80", "sm_90"}));
  std::string buffer;
  EXPECT_EQ(unpack(entries.at(0), buffer).text(), "older");
  EXPECT_EQ(unpack(entries.at(1), buffer).text(), "the newer");
}

TEST(Fatbin, AConcatenationWhosePartsDoNotAddUpIsUnknown) {
  const std::string container = concatenation_of("older", "the newer", 6);
  EXPECT_EQ(why_unreadable(fatbin_entries(bytes(container))),
            "of a kind (256) that this version of cuconst does not know");
}

TEST(Fatbin, NamesWhatItCannotRead) {
  const auto cause = [](const std::string& entries) {
    return why_unreadable(fatbin_entries(bytes(container_of(entries))));
  };
  EXPECT_TRUE(starts_with(cause(entry_of(8, "x")), "link-time"));
  EXPECT_TRUE(starts_with(cause(entry_of(0x80, "x")), "Tile IR"));
  EXPECT_TRUE(starts_with(cause(entry_of(0x77, "x")), "of a kind (119)"));
  EXPECT_EQ(cause(entry_of(0x77, "x") + entry_of(1, "x")), "");
}

}  // namespace
}  // namespace cuconst::tool
