// Containers made by hand, so that they can have sizes that nvcc would never write.
#include "tool/device/fatbin.hpp"

#include <gtest/gtest.h>
#include <lz4.h>
#include <zstd.h>

#include "tool/device/device_code.hpp"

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

}  // namespace
}  // namespace cuconst::tool
