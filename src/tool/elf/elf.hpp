// ELF is the container of both host files and cubins: a table of named sections, some of which are tables of
// symbols or relocations. This is a thin layer over libelf that checks every section against the file's size
// once, so that other readers can take a section's bytes as given.
#pragma once

#include <elf.h>

#include <memory>
#include <string_view>
#include <vector>

#include "tool/util/bytes.hpp"

struct Elf;

namespace cuconst::tool {

struct elf_section {
  std::string_view name;
  Elf64_Shdr header{};
  bytes content;  // empty if the section takes no room in the file, or is NVIDIA's own and not needed
};

struct elf_symbol {
  std::string_view name;
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  std::uint32_t section = 0;  // 0 unless the symbol lies in a section
  bool defined = false;
  std::uint8_t type = 0;
  std::uint8_t binding = 0;
  std::uint8_t other = 0;

  bool is_inline_function() const { return defined && type == STT_FUNC && binding == STB_WEAK; }
};

struct elf_relocation {
  std::uint64_t offset = 0;
  std::uint32_t type = 0;
  std::uint32_t symbol = 0;
  std::uint64_t addend = 0;
};

class elf_file {
 public:
  // Throws unless `content` is a whole 64-bit little-endian ELF file. `content` must outlive the object.
  explicit elf_file(bytes content);

  static bool has_magic(bytes content) { return starts_with(content.text(), ELFMAG); }

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<elf_section>& sections() const { return sections_; }
  const elf_section& section(std::uint64_t index) const;
  const elf_section* find(std::string_view name) const;

  // The symbols of the table of the given type, SHT_SYMTAB or SHT_DYNSYM, in order. Empty if there is none.
  std::vector<elf_symbol> symbols(std::uint32_t table_type) const;

  // The entries of an SHT_REL or SHT_RELA section. Empty for any other.
  static std::vector<elf_relocation> relocations(const elf_section& table);

  Elf* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<Elf, int (*)(Elf*)> handle_;
  Elf64_Ehdr header_{};
  std::vector<elf_section> sections_;
};

}  // namespace cuconst::tool
