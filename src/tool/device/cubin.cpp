// Variables are told apart by the name of their section, because NVIDIA's symbol and section types vary:
//
//   .nv.constant3                 __constant__ variables, with their initial bytes
//   .nv.global, .nv.global.init   __device__ variables, without and with an initial value
//   .nv.constant4                 without -rdc, one address slot for each __device__ variable, used or not
//   .text.NAME, .nv.info.NAME     a function's instructions, and its attributes
#include "tool/device/cubin.hpp"

#include <algorithm>
#include <optional>

#include "tool/elf/elf.hpp"

namespace cuconst::tool {
namespace {

// NVIDIA's bits in a symbol's st_other.
constexpr std::uint8_t marks_managed = 0x04;
constexpr std::uint8_t marks_kernel = 0x10;
constexpr std::uint8_t marks_constant = 0x80;

class cubin_parser {
 public:
  explicit cubin_parser(bytes content) : elf_(content), symbols_(elf_.symbols(SHT_SYMTAB)) {}

  cubin parse() {
    if (elf_.header().e_machine != EM_CUDA) throw error("is not for a GPU");
    result_.architecture = architecture();
    result_.awaits_link = elf_.header().e_type == ET_REL;
    if (const elf_section* bank = elf_.find(".nv.constant3")) result_.bank_bytes = bank->header.sh_size;
    for (std::size_t index = 0; index < symbols_.size(); ++index) {
      const elf_symbol& symbol = symbols_[index];
      if (symbol.section == 0 || symbol.type == STT_SECTION || symbol.name.empty()) continue;
      symbol.type == STT_FUNC ? read_function(symbol) : read_variable(index);
    }
    for (const elf_section& table : elf_.sections()) {
      if (starts_with(table.name, ".rel")) read_relocations(table);
      cubin_function* owner =
          starts_with(table.name, ".nv.constant2.") ? function_in(table.header.sh_info) : nullptr;
      if (owner != nullptr) owner->has_own_tables = true;
    }
    note_appended_functions();
    return std::move(result_);
  }

 private:
  unsigned architecture() const {
    constexpr int abi_with_moved_architecture = 8;
    const Elf64_Ehdr& header = elf_.header();
    return (header.e_flags >> (header.e_ident[EI_ABIVERSION] >= abi_with_moved_architecture ? 8 : 0)) & 0xFF;
  }

  void read_function(const elf_symbol& symbol) {
    const elf_section& section = elf_.section(symbol.section);
    if (!starts_with(section.name, ".text.")) return;
    if (section.name.substr(6) != symbol.name) {
      std::uint64_t& first = first_appended_.try_emplace(symbol.section, symbol.value).first->second;
      first = std::min<std::uint64_t>(first, symbol.value);
      return;
    }
    if (!function_in_section_.emplace(symbol.section, result_.functions.size()).second) return;
    cubin_function& function = result_.functions.emplace_back();
    function.name = symbol.name;
    function.kernel = (symbol.other & marks_kernel) != 0;
    function.visible = symbol.binding != STB_LOCAL;
    function.instructions = section.content;
  }

  void note_appended_functions() {
    for (const auto& [section, offset] : first_appended_) {
      if (cubin_function* kernel = function_in(section)) kernel->appended_at = offset;
    }
  }

  cubin_function* function_in(std::uint32_t section) {
    const auto found = function_in_section_.find(section);
    return found != function_in_section_.end() ? &result_.functions[found->second] : nullptr;
  }

  void read_variable(std::size_t index) {
    const elf_symbol& symbol = symbols_[index];
    const elf_section& section = elf_.section(symbol.section);
    const bool constant = section.name == ".nv.constant3";
    if (!constant && section.name != ".nv.global" && section.name != ".nv.global.init") return;
    if (constant && symbol.size != 0) result_.constant_at[symbol.value] = result_.variables.size();
    variable_of_symbol_[index] = result_.variables.size();
    device_variable& variable = result_.variables.emplace_back();
    variable.name = symbol.name;
    variable.size = symbol.size;
    variable.constant = constant;
    variable.managed = (symbol.other & marks_managed) != 0;
    const std::uint64_t room = section.header.sh_size;
    variable.backed = symbol.value <= room && symbol.size <= room - symbol.value;
    if (!section.content.holds(symbol.value, symbol.size)) return;

    // Variables do not overlap, so more initial bytes than their sections have is a way to exhaust memory.
    std::uint64_t& claimed = claimed_in_section_[symbol.section];
    claimed += symbol.size;
    if (claimed > 2 * section.content.size() + 0x100000) throw error("has overlapping variables");
    const std::string_view initial = section.content.sub(symbol.value, symbol.size).text();
    variable.initial = initial.substr(0, initial.find_last_not_of('\0') + 1);
    initialised_at_[{symbol.section, symbol.value}] = result_.variables.size() - 1;
  }

  void read_relocations(const elf_section& table) {
    const std::uint32_t target = table.header.sh_info;
    const std::string_view target_name = elf_.section(target).name;
    const auto function = function_in_section_.find(target);
    const bool in_code = function != function_in_section_.end();
    const bool initialises = target_name == ".nv.constant3" || target_name == ".nv.global.init";
    if (!in_code && !initialises && target_name != ".nv.constant4") return;
    for (const elf_relocation& relocation : elf_file::relocations(table)) {
      if (relocation.symbol >= symbols_.size()) throw error("has a damaged relocation");
      if (initialises) {
        note_stored_address(target, relocation);
        continue;
      }
      const std::optional<cubin_reference> reference = reference_to(relocation.symbol);
      if (reference && in_code) result_.functions[function->second].references.push_back(*reference);
      if (reference && !in_code) result_.address_slots.insert_or_assign(relocation.offset, *reference);
    }
  }

  void note_stored_address(std::uint32_t section, const elf_relocation& relocation) {
    auto holder = initialised_at_.upper_bound({section, relocation.offset});
    if (holder != initialised_at_.begin() && (--holder)->first.first == section) {
      result_.variables[holder->second].holds_addresses = true;
    }
    if (const auto found = variable_of_symbol_.find(relocation.symbol); found != variable_of_symbol_.end()) {
      result_.variables[found->second].pointed_to = true;
    }
  }

  std::optional<cubin_reference> reference_to(std::size_t index) const {
    using form = cubin_reference::form;
    const elf_symbol& symbol = symbols_[index];
    const auto variable = [&](bool constant) {
      return cubin_reference{constant ? form::constant_variable : form::device_variable, symbol.name};
    };
    const auto own = variable_of_symbol_.find(index);
    if (own != variable_of_symbol_.end()) return variable(result_.variables[own->second].constant);
    if (symbol.type == STT_FUNC) return cubin_reference{form::function, symbol.name};
    if (!symbol.defined && !symbol.name.empty()) return variable((symbol.other & marks_constant) != 0);
    return std::nullopt;
  }

  elf_file elf_;
  std::vector<elf_symbol> symbols_;
  cubin result_;
  std::unordered_map<std::uint32_t, std::size_t> function_in_section_;
  std::unordered_map<std::uint32_t, std::uint64_t> first_appended_;  // an offset, by section
  std::unordered_map<std::size_t, std::size_t> variable_of_symbol_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> initialised_at_;  // by section and offset
  std::unordered_map<std::uint32_t, std::uint64_t> claimed_in_section_;
};

// Each attribute starts with a format byte, an id byte and 16 bits of value or, in format 4, of length.
std::vector<std::uint32_t> sizes_in_attributes(bytes rest) {
  constexpr std::uint8_t with_length = 4;
  constexpr std::uint8_t parameter = 0x17;
  constexpr std::uint8_t parameter_of_long_list = 0x45;
  std::vector<std::uint32_t> sizes;
  while (!rest.empty()) {
    const auto id = rest.read<std::uint8_t>(1);
    const bytes value =
        rest.sub(4, rest.read<std::uint8_t>(0) == with_length ? rest.read<std::uint16_t>(2) : 0);
    rest = rest.from(4 + value.size());
    if (id != parameter && id != parameter_of_long_list) continue;
    const std::size_t ordinal = value.read<std::uint16_t>(4);
    if (ordinal >= sizes.size()) sizes.resize(ordinal + 1);
    sizes[ordinal] = id == parameter ? value.read<std::uint32_t>(8) >> 18 : value.read<std::uint16_t>(8);
  }
  return sizes;
}

}  // namespace

cubin parse_cubin(bytes content) {
  return in_file("its cubin", [&] { return cubin_parser(content).parse(); });
}

std::vector<std::string_view> variables_in_cubin(bytes content,
                                                 const std::function<bool(std::string_view)>& is_wanted) {
  const auto header = content.read<Elf64_Ehdr>(0);
  const auto section = [&](std::uint64_t index) {
    return content.from(header.e_shoff).read<Elf64_Shdr>(index * sizeof(Elf64_Shdr));
  };
  const auto content_of = [&](const Elf64_Shdr& of) { return content.sub(of.sh_offset, of.sh_size); };
  std::uint64_t table = 0;
  while (table < header.e_shnum && section(table).sh_type != SHT_SYMTAB) ++table;
  if (table == header.e_shnum) return {};
  const bytes symbols = content_of(section(table));
  const bytes names = content_of(section(section(table).sh_link));
  const bytes section_names = content_of(section(header.e_shstrndx));
  std::vector<std::string_view> found;
  for (std::uint64_t at = 0; symbols.holds(at, sizeof(Elf64_Sym)); at += sizeof(Elf64_Sym)) {
    const auto symbol = symbols.read<Elf64_Sym>(at);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx >= header.e_shnum) continue;
    const std::string_view name = names.string_at(symbol.st_name);
    if (!is_function_static(name)) {
      if (symbol.st_shndx != SHN_UNDEF && is_wanted(name)) found.push_back(name);
      continue;
    }
    const std::string_view home = section_names.string_at(section(symbol.st_shndx).sh_name);
    if (home == ".nv.global" || (home == ".nv.global.init" && symbol.st_size <= largest_changing_static))
      found.push_back(name);
  }
  return found;
}

std::string ptx_in_cubin(bytes content) {
  const elf_file elf = in_file("its cubin", [&] { return elf_file(content); });
  std::string text;
  // Under -rdc the name ends in a number, and a device link has one such section for each module.
  for (const elf_section& section : elf.sections()) {
    if (!starts_with(section.name, ".nv_debug_ptx_txt")) continue;
    if (!text.empty()) return {};
    text = section.content.text();
  }
  std::replace(text.begin(), text.end(), '\0', '\n');
  return text;
}

std::unordered_map<std::string, std::vector<std::uint32_t>> parameters_in_cubin(bytes content) {
  constexpr std::string_view prefix = ".nv.info.";
  std::unordered_map<std::string, std::vector<std::uint32_t>> result;
  const elf_file elf(content);
  for (const elf_section& section : elf.sections()) {
    if (!starts_with(section.name, prefix)) continue;
    result.emplace(section.name.substr(prefix.size()), sizes_in_attributes(section.content));
  }
  return result;
}

// A cubin ends with its table of sections, or with that of segments.
std::uint64_t cubin_size(const void* image) {
  if (bytes(image, SELFMAG).text() != ELFMAG) return 0;
  const auto header = bytes(image, sizeof(Elf64_Ehdr)).read<Elf64_Ehdr>(0);
  // Where the header has no room for the number of sections, the first section has it.
  const std::uint64_t sections =
      header.e_shnum != 0 || header.e_shoff == 0
          ? header.e_shnum
          : bytes(image, header.e_shoff + sizeof(Elf64_Shdr)).read<Elf64_Shdr>(header.e_shoff).sh_size;
  return std::max(header.e_shoff + sections * sizeof(Elf64_Shdr),
                  header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
}

}  // namespace cuconst::tool
