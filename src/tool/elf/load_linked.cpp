// What an image needs to know about ELF's section names, symbol tables and dynamic relocations.
#include "tool/elf/load_steps.hpp"

#include <algorithm>

namespace cuconst::tool {
namespace {

constexpr std::uint64_t first_import = std::uint64_t{1} << 60;
constexpr std::uint64_t import_spacing = 1 << 20;
constexpr std::uint32_t relative_relocations_type = 19;  // SHT_RELR, which older headers lack

section_role role_of(const elf_section& section) {
  if ((section.header.sh_flags & SHF_EXECINSTR) != 0) return section_role::code;
  if (starts_with(section.name, ".got")) return section_role::offset_table;
  // Tile kernels have theirs in .nvFatBinSegmentAlt.
  if (starts_with(section.name, ".nvFatBinSegment")) return section_role::wrappers;
  if (section.name == ".nv_fatbin") return section_role::device_code;
  if (section.name == "__nv_relfatbin") return section_role::relocatable_device_code;
  if (section.name == "__nv_managed_data__") return section_role::managed_variables;
  if (section.name == "cuconst_copies") return section_role::shared_declarations;
  return section_role::data;
}

bool can_hold_pointers(const image_section& section, bool absolute_code) {
  // Position-independent code keeps its pointers where the loader can write.
  if (!absolute_code && starts_with(section.name, ".rodata")) return false;
  return section.role != section_role::code && section.role != section_role::relocatable_device_code &&
         section.role != section_role::device_code && !starts_with(section.name, ".eh_frame") &&
         section.name != ".gcc_except_table";
}

void add_pointers(image& to, const elf_section& table, const std::vector<std::uint64_t>& addresses) {
  for (const elf_relocation& each : elf_file::relocations(table)) {
    if (each.type == R_X86_64_RELATIVE || each.type == R_X86_64_IRELATIVE) {
      to.pointers.push_back({each.offset, each.addend});
    } else if (each.type == R_X86_64_64 || each.type == R_X86_64_GLOB_DAT ||
               each.type == R_X86_64_JUMP_SLOT) {
      if (each.symbol >= addresses.size()) throw error("has a damaged relocation");
      to.pointers.push_back(
          {each.offset, addresses[each.symbol] + (each.type == R_X86_64_64 ? each.addend : 0)});
    }
  }
}

}  // namespace

void add_section(image& to, const elf_section& section, std::uint64_t address, std::size_t object) {
  const Elf64_Shdr& header = section.header;
  const bool is_loaded = (header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && header.sh_size != 0;
  const bool only_for_loader = header.sh_type == SHT_RELA || header.sh_type == SHT_DYNSYM ||
                               header.sh_type == SHT_GNU_HASH || header.sh_type == relative_relocations_type;
  if (!is_loaded || only_for_loader) return;
  if (address >= first_import || header.sh_size >= first_import) {
    throw error("has a section at an impossible address");
  }
  image_section& added = to.sections.emplace_back();
  added.start = address;
  added.size = header.sh_size;
  added.content = section.content;
  added.role = role_of(section);
  added.writable = (header.sh_flags & SHF_WRITE) != 0 && !starts_with(section.name, ".data.rel.ro");
  added.object = object;
  added.name = section.name;
}

void add_function_symbols(image& to, const std::vector<elf_symbol>& symbols,
                          const std::function<std::uint64_t(const elf_symbol&)>& address_of) {
  std::string_view file;
  for (const elf_symbol& symbol : symbols) {
    if (symbol.type == STT_FILE) file = symbol.name;
    const std::uint64_t address = symbol.type == STT_FUNC && symbol.size != 0 ? address_of(symbol) : 0;
    if (address == 0) continue;
    // Linkers also make hidden symbols local. They either keep the visibility or list them under no file.
    const bool internal = symbol.binding == STB_LOCAL && symbol.other == STV_DEFAULT && !file.empty();
    const bool on_demand = internal || symbol.is_inline_function();
    to.symbols.push_back({{address, symbol.size}, symbol.name, internal ? file : "", on_demand});
  }
}

void add_variable_symbols(image& to, const elf_file& elf, const std::vector<elf_symbol>& symbols,
                          const std::function<std::uint64_t(const elf_symbol&)>& address_of) {
  if (elf.find("cuconst_copies") == nullptr) return;
  for (const elf_symbol& symbol : symbols) {
    if (symbol.type == STT_OBJECT && symbol.size != 0)
      to.variable_names.emplace(address_of(symbol), symbol.name);
  }
}

void finish(image& made) {
  std::sort(made.sections.begin(), made.sections.end(), starts_before);
  std::sort(made.symbols.begin(), made.symbols.end(), starts_before);
  // Linkers list the relative pointers, which are nearly all, first and in order.
  const auto lies_before = [](const stored_pointer& a, const stored_pointer& b) { return a.at < b.at; };
  const auto rest = std::is_sorted_until(made.pointers.begin(), made.pointers.end(), lies_before);
  std::sort(rest, made.pointers.end(), lies_before);
  std::inplace_merge(made.pointers.begin(), rest, made.pointers.end(), lies_before);
  for (const image_section& section : made.sections) {
    if (!starts_with(section.name, ".init_array")) continue;
    for (std::uint64_t at = 0; section.content.holds(at, 8); at += 8) {
      if (const auto start = made.pointer_at(section.start + at)) made.initialisers.push_back(*start);
    }
  }
  made.functions = function_ranges(made);
}

image load_linked(const elf_file& elf, const elf_file& symbols,
                  const std::unordered_set<std::string_view>& overridden) {
  image result;
  result.entry = elf.header().e_entry;
  result.absolute_code = result.unlisted_pointers = elf.header().e_type == ET_EXEC;
  // The wrappers need an engine. One that is inside leaves this note, and libcuconst.so has this function.
  result.is_wrapped = elf.find(".note.cuconst") != nullptr;
  std::vector<std::uint64_t> addresses;
  for (const elf_symbol& symbol : elf.symbols(SHT_DYNSYM)) {
    result.is_wrapped |= symbol.name == "_ZN7cuconst6detail13serving_tableEv";
    if (symbol.defined && !(symbol.is_inline_function() && overridden.count(symbol.name) != 0)) {
      addresses.push_back(symbol.value);
      // A symbol of no type is a mark such as __bss_start, which can share a variable's address.
      if (symbol.binding != STB_LOCAL && symbol.type != STT_NOTYPE)
        result.exports.emplace(symbol.value, symbol.name);
    } else {
      addresses.push_back(first_import + addresses.size() * import_spacing);
      result.imports.emplace(addresses.back(), symbol.name);
    }
  }
  for (const elf_section& section : elf.sections()) {
    add_section(result, section, section.header.sh_addr, 0);
    result.unlisted_pointers |= section.header.sh_type == relative_relocations_type;
    if ((section.header.sh_flags & SHF_ALLOC) != 0) add_pointers(result, section, addresses);
  }
  {
    const std::vector<elf_symbol> all = symbols.symbols(SHT_SYMTAB);
    const auto address_of = [](const elf_symbol& symbol) { return symbol.value; };
    add_function_symbols(result, all, address_of);
    add_variable_symbols(result, elf, all, address_of);
  }
  for (image_section& section : result.sections) {
    section.hides_pointers = result.unlisted_pointers && can_hold_pointers(section, result.absolute_code);
  }
  finish(result);
  return result;
}

}  // namespace cuconst::tool
