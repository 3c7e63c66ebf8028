// libelf reads the section table. Symbols and relocations are fixed-size records, which are read in place
// because libelf would copy whole tables out of an archive member that is not aligned.
#include "tool/elf/elf.hpp"

#include <gelf.h>

#include <cerrno>
#include <new>

namespace cuconst::tool {
namespace {

// Under -rdc a cubin's sections have types of NVIDIA's own. Some of those, such as that of shared memory,
// have a size but take no room, and each toolkit adds more. So only the few that are read have a content.
bool is_without_content(const Elf64_Ehdr& file, const elf_section& section) {
  const std::uint32_t type = section.header.sh_type;
  if (type == SHT_NOBITS || type == SHT_NULL) return true;
  if (file.e_machine != EM_CUDA || (type < SHT_LOOS && !starts_with(section.name, ".nv.merc"))) return false;
  return section.name != ".nv.constant3" && section.name != ".nv.global.init" &&
         !starts_with(section.name, ".nv.info.");
}

[[noreturn]] void damaged() {
  if (errno == ENOMEM) throw std::bad_alloc();
  throw error(std::string("is a damaged ELF file: ") + elf_errmsg(-1));
}

}  // namespace

elf_file::elf_file(bytes content) : handle_(nullptr, elf_end) {
  if (!has_magic(content)) throw error("is not an ELF file");
  if (content.size() < sizeof header_) throw error("is cut short: it ends inside its ELF header");
  header_ = content.read<Elf64_Ehdr>(0);
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw error("is for another processor (32-bit or big-endian); only x86-64 can be judged");
  }
  if (header_.e_shoff == 0) throw error("has no section table, so its device code cannot be found");
  const std::uint64_t listed = header_.e_shnum != 0 ? header_.e_shnum : 1;
  if (!content.holds(header_.e_shoff, listed * sizeof(Elf64_Shdr))) {
    throw error("is cut short: its section table lies past its end");
  }

  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  errno = 0;
  handle_.reset(elf_memory(const_cast<char*>(content.data()), content.size()));
  std::size_t count = 0;
  std::size_t names_index = 0;
  if (!handle_ || elf_getshdrnum(handle(), &count) != 0 || elf_getshdrstrndx(handle(), &names_index) != 0) {
    damaged();
  }
  if (count > content.size() / sizeof(Elf64_Shdr))
    throw error("is cut short: it lacks sections that it lists");
  sections_.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    if (gelf_getshdr(elf_getscn(handle(), index), &sections_[index].header) == nullptr) damaged();
  }
  const Elf64_Shdr& names_header = section(names_index).header;
  const bytes names = content.sub(names_header.sh_offset, names_header.sh_size);
  for (elf_section& each : sections_) {
    each.name = names.string_at(each.header.sh_name);
    if (!is_without_content(header_, each))
      each.content = content.sub(each.header.sh_offset, each.header.sh_size);
  }
}

const elf_section& elf_file::section(std::uint64_t index) const {
  if (index >= sections_.size()) throw error("is damaged: it refers to a section that it does not have");
  return sections_[index];
}

const elf_section* elf_file::find(std::string_view name) const {
  for (const elf_section& each : sections_) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

std::vector<elf_symbol> elf_file::symbols(std::uint32_t table_type) const {
  const elf_section* table = nullptr;
  bytes large_indexes;
  for (const elf_section& each : sections_) {
    if (each.header.sh_type == table_type && table == nullptr) table = &each;
    if (each.header.sh_type == SHT_SYMTAB_SHNDX) large_indexes = each.content;
  }
  if (table == nullptr) return {};
  const bytes names = section(table->header.sh_link).content;
  std::vector<elf_symbol> result(table->content.size() / sizeof(Elf64_Sym));
  for (std::size_t index = 0; index < result.size(); ++index) {
    const auto raw = table->content.read<Elf64_Sym>(index * sizeof(Elf64_Sym));
    elf_symbol& symbol = result[index];
    symbol.name = names.string_at(raw.st_name);
    symbol.value = raw.st_value;
    symbol.size = raw.st_size;
    if (raw.st_shndx == SHN_XINDEX) {
      symbol.section = large_indexes.read<std::uint32_t>(index * sizeof(std::uint32_t));
    } else if (raw.st_shndx < SHN_LORESERVE) {
      symbol.section = raw.st_shndx;
    }
    symbol.defined = raw.st_shndx != SHN_UNDEF;
    symbol.type = ELF64_ST_TYPE(raw.st_info);
    symbol.binding = ELF64_ST_BIND(raw.st_info);
    symbol.other = raw.st_other;
  }
  return result;
}

std::vector<elf_relocation> elf_file::relocations(const elf_section& table) {
  const bool with_addend = table.header.sh_type == SHT_RELA;
  if (!with_addend && table.header.sh_type != SHT_REL) return {};
  const std::size_t step = with_addend ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  std::vector<elf_relocation> result(table.content.size() / step);
  for (std::size_t index = 0; index < result.size(); ++index) {
    const auto raw = table.content.read<Elf64_Rel>(index * step);
    result[index] = {raw.r_offset, static_cast<std::uint32_t>(ELF64_R_TYPE(raw.r_info)),
                     static_cast<std::uint32_t>(ELF64_R_SYM(raw.r_info)),
                     with_addend ? table.content.read<std::uint64_t>(index * step + sizeof raw) : 0};
  }
  return result;
}

}  // namespace cuconst::tool
