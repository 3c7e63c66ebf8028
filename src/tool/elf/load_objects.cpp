// Everything that code reaches with a 32-bit displacement goes below 2 GB. Device code is large and is
// reached only through 64-bit pointers, so it goes above.
#include "tool/elf/load_steps.hpp"

#include <libelf.h>

namespace cuconst::tool {
namespace {

// An odd start, so that few ordinary constants look like addresses.
constexpr std::uint64_t near_start = 0x0135'7000;
constexpr std::uint64_t near_end = 0x7000'0000;
constexpr std::uint64_t far_start = std::uint64_t{1} << 40;
constexpr std::uint64_t far_end = far_start * 2;
constexpr address_range offset_table{near_end, 0x0800'0000};

// The sections of the groups that an earlier object already brought.
std::vector<bool> discarded_sections(const elf_file& elf, const std::vector<elf_symbol>& symbols,
                                     std::unordered_set<std::string_view>& groups) {
  std::vector<bool> discarded(elf.sections().size());
  for (const elf_section& group : elf.sections()) {
    if (group.header.sh_type != SHT_GROUP || (group.content.read<std::uint32_t>(0) & GRP_COMDAT) == 0)
      continue;
    if (group.header.sh_info >= symbols.size()) throw error("has a damaged section group");
    const std::string_view signature = symbols[group.header.sh_info].name;
    if (signature.empty() || groups.insert(signature).second) continue;
    for (std::size_t at = 4; group.content.holds(at, 4); at += 4) {
      const auto member = group.content.read<std::uint32_t>(at);
      if (member < discarded.size()) discarded[member] = true;
    }
  }
  return discarded;
}

}  // namespace

object_link::object_link(const std::vector<named_file>& objects)
    : next_near_(near_start), next_far_(far_start) {
  std::unordered_set<std::string_view> groups;
  for (const named_file& object : objects) {
    objects_.push_back({object.elf, {}, {}});
    in_file(object.name, [&] { place(objects_.size() - 1, groups); });
  }
  for (const auto& [name, global] : globals_) image_.exports.emplace(global.address, name);
  for (std::size_t index = 0; index < objects.size(); ++index) {
    in_file(objects[index].name, [&] { resolve(objects_[index]); });
  }
  image_.sections.push_back({offset_table, {}, section_role::offset_table});
  in_file(name_of_all(objects), [&] { finish(image_); });
}

std::uint64_t object_link::allocate(std::uint64_t size, bool far) {
  std::uint64_t& next = far ? next_far_ : next_near_;
  const std::uint64_t end = far ? far_end : near_end;
  if (next >= end || size > end - next) throw error("makes the objects too large to be judged together");
  const std::uint64_t address = next;
  // The gap keeps the end of one section from being the start of the next.
  next += (size / 16 + 1) * 16;
  return address;
}

void object_link::place(std::size_t index, std::unordered_set<std::string_view>& groups) {
  constexpr std::uint64_t large_section_flag = 0x1000'0000;
  placed_object& object = objects_[index];
  const std::vector<elf_symbol> symbols = object.elf->symbols(SHT_SYMTAB);
  const std::vector<bool> discarded = discarded_sections(*object.elf, symbols, groups);
  for (const elf_section& section : object.elf->sections()) {
    const bool loaded = (section.header.sh_flags & SHF_ALLOC) != 0 && !discarded[object.sections.size()];
    const bool far = section.name == ".nv_fatbin" || section.name == "__nv_relfatbin" ||
                     (section.header.sh_flags & large_section_flag) != 0;
    object.sections.push_back(loaded ? allocate(section.header.sh_size, far) : 0);
    if (loaded) add_section(image_, section, object.sections.back(), index);
  }
  const auto address_of = [&](const elf_symbol& symbol) -> std::uint64_t {
    const bool placed = symbol.section < object.sections.size() && object.sections[symbol.section] != 0;
    return placed ? object.sections[symbol.section] + symbol.value : 0;
  };
  add_function_symbols(image_, symbols, address_of);
  add_variable_symbols(image_, *object.elf, symbols, address_of);
  for (const elf_symbol& symbol : symbols) {
    const std::uint64_t address = address_of(symbol);
    // A symbol in a debug section is an offset into it.
    object.symbols.push_back(address != 0 ? address : symbol.value);
    if (symbol.binding == STB_LOCAL || address == 0) continue;
    const bool weak = symbol.binding != STB_GLOBAL;
    definition& winner = globals_.try_emplace(symbol.name, definition{address, weak}).first->second;
    if (winner.weak && !weak) winner = {address, false};
  }
}

void object_link::resolve(placed_object& object) {
  const std::vector<elf_symbol> symbols = object.elf->symbols(SHT_SYMTAB);
  for (std::size_t index = 0; index < object.symbols.size() && index < symbols.size(); ++index) {
    if (symbols[index].binding == STB_LOCAL) continue;
    // A variable that two objects define fails the link. Here each keeps its own, so that both are seen.
    const std::size_t section = symbols[index].section;
    if (symbols[index].binding == STB_GLOBAL && section < object.sections.size() &&
        object.sections[section] != 0) {
      image_.exports.emplace(object.symbols[index], symbols[index].name);
      continue;
    }
    const auto [global, missing] = globals_.try_emplace(symbols[index].name);
    if (missing) {
      global->second.address = allocate(0, false);
      image_.imports.emplace(global->second.address, global->first);
    }
    object.symbols[index] = global->second.address;
  }
  for (const elf_section& table : object.elf->sections()) {
    if (table.header.sh_type != SHT_RELA) continue;
    const elf_section& target = object.elf->section(table.header.sh_info);
    if (object.sections[table.header.sh_info] != 0) relocate(object, table, target.content);
  }
}

std::uint64_t object_link::offset_table_slot(std::uint64_t value) {
  const auto [slot, added] = slots_.try_emplace(value, offset_table.start + 8 * slots_.size());
  if (added) image_.pointers.push_back({slot->second, value});
  return slot->second;
}

void object_link::relocate(const placed_object& object, const elf_section& table, bytes content) {
  const std::uint64_t base = object.sections[table.header.sh_info];
  const bool code = (object.elf->section(table.header.sh_info).header.sh_flags & SHF_EXECINSTR) != 0;
  for (const elf_relocation& each : elf_file::relocations(table)) {
    if (each.symbol >= object.symbols.size()) throw error("has a damaged relocation");
    const std::uint64_t place = base + each.offset;
    const std::uint64_t value = object.symbols[each.symbol] + each.addend;
    const auto put32 = [&](std::uint64_t field) {
      content.patch(each.offset, static_cast<std::uint32_t>(field));
    };
    switch (each.type) {
      case R_X86_64_64:
        content.patch(each.offset, value);
        if (base != 0 && !code) image_.pointers.push_back({place, value});
        image_.absolute_code |= code;
        break;
      case R_X86_64_PC64:
        content.patch(each.offset, value - place);
        break;
      case R_X86_64_32:
      case R_X86_64_32S:
        put32(value);
        image_.absolute_code |= code;
        break;
      case R_X86_64_PC32:
      case R_X86_64_PLT32:
        put32(value - place);
        break;
      case R_X86_64_GOTPCREL:
      case R_X86_64_GOTPCRELX:
      case R_X86_64_REX_GOTPCRELX:
        if (base != 0) put32(offset_table_slot(object.symbols[each.symbol]) + each.addend - place);
        break;
      default:
        break;
    }
  }
}

void object_link::relocate_debug_sections(std::size_t index) {
  const placed_object& object = objects_[index];
  for (const elf_section& table : object.elf->sections()) {
    if (table.header.sh_type != SHT_RELA) continue;
    const elf_section& target = object.elf->section(table.header.sh_info);
    if (!starts_with(target.name, ".debug_") || object.sections[table.header.sh_info] != 0) continue;
    Elf_Scn* section = elf_getscn(object.elf->handle(), table.header.sh_info);
    if ((target.header.sh_flags & SHF_COMPRESSED) != 0 && elf_compress(section, 0, 0) < 0) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr) relocate(object, table, {data->d_buf, data->d_size});
  }
}

}  // namespace cuconst::tool
