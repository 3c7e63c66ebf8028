// Tells files apart by their first bytes.
#include "tool/inputs/input.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "tool/device/fatbin.hpp"
#include "tool/elf/elf.hpp"
#include "tool/inputs/search_path.hpp"

namespace cuconst::tool {
namespace {

constexpr std::string_view bitcode_magic = "BC\xC0\xDE";
constexpr const char* only_link_time_code =
    "holds only link-time optimisation (LTO) code, which cannot be judged; check the linked program instead";

std::string what_it_is_instead(std::string_view content) {
  const auto is = [&](std::string_view magic) { return starts_with(content, magic); };
  if (is(bitcode_magic)) return only_link_time_code;
  if (is("MZ") || is("\x64\x86")) return "is a Windows file; only Linux ELF files can be judged";
  if (is("\xCF\xFA\xED\xFE") || is("\xCE\xFA\xED\xFE") || is("\xCA\xFE\xBA\xBE")) {
    return "is a macOS file; only Linux ELF files can be judged";
  }
  if (is("#!")) return "is a script, not an ELF file; name the program that it starts";
  if (is("\x50\xED\x55\xBA"))
    return "is a bare fat binary; name the program or library that has the host code";
  if (is("PK\x03\x04") || is("\x1F\x8B")) return "is a compressed package, not an ELF file; unpack it first";
  if (starts_with(ELFMAG, content)) return "is cut short: it ends inside its ELF header";
  if (content.substr(0, 4096).find('\0') == std::string_view::npos) {
    return "is a text file, not an ELF file; name the built program, library or object, not its source";
  }
  return "is not an ELF file";
}

void require_x86(const elf_file& elf) {
  const unsigned machine = elf.header().e_machine;
  if (machine == EM_X86_64) return;
  if (machine == EM_CUDA) throw error("is a bare cubin; name the program or library that has the host code");
  const std::string name = machine == EM_AARCH64 ? "AArch64"
                           : machine == EM_PPC64 ? "POWER"
                                                 : "ELF machine " + std::to_string(machine);
  throw error("is for another processor (" + name + "); only x86-64 can be judged");
}

bool is_debug_file(const elf_file& elf) {
  const elf_section* text = elf.find(".text");
  return text != nullptr && text->header.sh_type == SHT_NOBITS;
}

bool can_be_started(const elf_file& elf) {
  return elf.header().e_type == ET_EXEC || elf.find(".interp") != nullptr;
}

// These two fields lie at the same place in every kind of ELF file.
unsigned elf_type_of(bytes content) { return content.read<Elf64_Half>(offsetof(Elf64_Ehdr, e_type)); }
unsigned elf_machine_of(bytes content) { return content.read<Elf64_Half>(offsetof(Elf64_Ehdr, e_machine)); }

bool is_slim_lto_object(const elf_file& elf) {
  const auto is_lto = [](const elf_section& each) { return starts_with(each.name, ".gnu.lto_"); };
  if (std::none_of(elf.sections().begin(), elf.sections().end(), is_lto)) return false;
  const std::vector<elf_symbol> symbols = elf.symbols(SHT_SYMTAB);
  return std::any_of(symbols.begin(), symbols.end(),
                     [](const auto& each) { return each.name == "__gnu_lto_slim"; });
}

archive_member member_at(const std::vector<archive_member>& members, std::uint64_t offset) {
  const auto lies_before = [&](const archive_member& each) { return each.offset < offset; };
  const auto found = std::partition_point(members.begin(), members.end(), lies_before);
  if (found != members.end() && found->offset == offset) return *found;
  throw error("has changed since the thin archive that lists it was made; make that one again");
}

std::vector<elf_symbol> dynamic_symbols_of(const input_file& file) {
  if (!file.is_linked()) return {};
  return in_file(file.path(), [&] { return file.contents()[0].elf->symbols(SHT_DYNSYM); });
}

}  // namespace

bool may_be_host_code(bytes start) {
  if (!elf_file::has_magic(start)) return is_archive(start);
  if (start.size() < sizeof(Elf32_Ehdr)) return true;  // cut short, which its reader will say
  const unsigned machine = elf_machine_of(start);
  return machine != EM_CUDA && machine != EM_AMDGPU && elf_type_of(start) != ET_CORE;
}

file_kind kind_of(bytes content) {
  if (is_archive(content)) return file_kind::archive;
  if (content.size() >= sizeof(Elf32_Ehdr)) {
    const bool is_foreign = elf_machine_of(content) != EM_X86_64;
    if (is_foreign && content.text().find(".nvFatBinSegment") == std::string_view::npos)
      return file_kind::other;
    if (elf_type_of(content) == ET_REL) return file_kind::object;
  }
  const elf_file elf(content);
  if (is_debug_file(elf)) return file_kind::other;
  return can_be_started(elf) ? file_kind::executable : file_kind::library;
}

input_file::input_file(const file_location& location) : location_(location) {
  read(in_file(path(), [&] { return content_of(location.readable); }));
}

input_file::input_file(const std::string& name, bytes content) : location_(on_disk(name)) { read(content); }

input_file::~input_file() = default;

bytes input_file::content_of(const std::string& path) {
  std::error_code missing;
  const std::string real_path = std::filesystem::canonical(path, missing);
  return mappings_.try_emplace(missing ? path : real_path, path).first->second.content();
}

void input_file::read(bytes content) {
  if (is_archive(content)) {
    read_archive(path(), location_.tree_path, content, 0);
    if (contents_.empty() && !unjudged_.empty()) throw error(unjudged_[0]);
  } else {
    if (!elf_file::has_magic(content))
      script_inputs_ = find_inputs(read_linker_script(content.text()), path());
    if (script_inputs_.empty()) read_elf(path(), content, false);
  }
  if (has_hip_code()) unjudged_.push_back(path() + ": has HIP device code, and only CUDA's can be judged");
}

bool input_file::has_hip_code() const {
  return has_section(".hip_fatbin") || has_section(".hipFatBinSegment");
}

// `path` is empty for an archive that lies inside another.
void input_file::read_archive(const std::string& name, const std::string& path, bytes content, int depth) {
  constexpr int deepest_archive = 8;
  const bool is_thin = is_thin_archive(content);
  if (depth > deepest_archive) throw error(name + ": has archives nested over 8 deep, the limit");
  if (is_thin && path.empty()) throw error(name + ": is a thin archive, whose members cannot be found here");
  std::map<std::string, std::vector<archive_member>> inner_archives;
  for (archive_member member : in_file(name, [&] { return archive_members(content); })) {
    std::string full_name = name + "(" + std::string(member.name) + ")";
    std::string own_path;
    try {
      if (is_thin) {
        own_path = std::filesystem::path(path).parent_path() / member.name;
        member.content = in_file(full_name, [&] { return content_of(own_path); });
      }
      if (is_thin && member.inner_offset != 0) {
        std::vector<archive_member>& inner = inner_archives[own_path];
        if (inner.empty()) inner = in_file(full_name, [&] { return archive_members(member.content); });
        member = in_file(full_name, [&] { return member_at(inner, member.inner_offset); });
        full_name += "(" + std::string(member.name) + ")";
      }
      read_member(full_name, own_path, member.content, depth);
    } catch (const error& cause) {
      unjudged_.emplace_back(cause.what());
    }
  }
}

void input_file::read_member(const std::string& name, const std::string& path, bytes content, int depth) {
  // A thin archive can list one file twice, or even itself.
  if (!seen_members_.insert(content.data()).second) return;
  if (is_archive(content)) return read_archive(name, path, content, depth + 1);
  // Archives also carry licences and metadata, which a linker passes over.
  const bool is_code = elf_file::has_magic(content) || starts_with(content.text(), bitcode_magic) ||
                       ends_with(name, ".o)") || ends_with(name, ".obj)");
  if (is_code) read_elf(name, content, true);
}

void input_file::read_elf(const std::string& name, bytes content, bool member) {
  in_file(name, [&] {
    if (!elf_file::has_magic(content)) throw error(what_it_is_instead(content.text()));
    const elf_file& elf = *parsed_.emplace_back(std::make_unique<elf_file>(content));
    require_x86(elf);
    const unsigned type = elf.header().e_type;
    if (type == ET_REL) {
      if (is_slim_lto_object(elf)) throw error(only_link_time_code);
      return contents_.push_back({name, &elf});
    }
    if (member || (type != ET_EXEC && type != ET_DYN))
      throw error("is not a program, a library or an object");
    if (is_debug_file(elf)) {
      throw error("is a separate debug file; name its program, and the debug file is found from that");
    }
    contents_.push_back({name, &elf});
    linked_ = true;
  });
}

bool input_file::is_executable() const { return linked_ && can_be_started(*contents_[0].elf); }

bool input_file::has_section(std::string_view name) const {
  return std::any_of(contents_.begin(), contents_.end(),
                     [&](const named_file& each) { return each.elf->find(name) != nullptr; });
}

bool input_file::has_modules() const { return has_section(".nvFatBinSegment") || has_section(".nv_fatbin"); }
bool input_file::has_shared_variables() const { return has_section("cuconst_copies"); }

std::vector<std::size_t> input_file::device_code_hashes() const {
  std::vector<std::size_t> hashes;
  for (const named_file& each : contents_) {
    for (const char* name : {".nv_fatbin", "__nv_relfatbin"}) {
      const elf_section* section = each.elf->find(name);
      if (section == nullptr) continue;
      for (const bytes container : in_file(each.name, [&] { return containers_in(section->content); }))
        hashes.push_back(std::hash<std::string_view>()(container.text()));
    }
  }
  return hashes;
}

bool input_file::defines_main() const {
  for (const named_file& each : contents_) {
    for (const elf_symbol& symbol : in_file(each.name, [&] { return each.elf->symbols(SHT_SYMTAB); })) {
      if (symbol.defined && symbol.name == "main") return true;
    }
  }
  return false;
}

bool input_file::is_python_module() const {
  const std::vector<elf_symbol> symbols = dynamic_symbols_of(*this);
  return std::any_of(symbols.begin(), symbols.end(),
                     [](const auto& each) { return each.defined && starts_with(each.name, "PyInit_"); });
}

bool input_file::has_file_name(std::string_view name) const {
  const elf_section* strings = linked_ ? contents_[0].elf->find(".rodata") : nullptr;
  const std::string_view text = strings != nullptr ? strings->content.text() : "";
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string_view::npos; ++at) {
    if (at == 0 || text[at - 1] == '/' || std::isgraph(static_cast<unsigned char>(text[at - 1])) == 0)
      return true;
  }
  return false;
}

bool input_file::has_string_ending_in(const std::string& text) const {
  const std::string_view with_end(text.c_str(), text.size() + 1);
  for (const named_file& each : contents_) {
    for (const elf_section& section : each.elf->sections()) {
      if (starts_with(section.name, ".rodata") && section.content.text().find(with_end) != with_end.npos)
        return true;
    }
  }
  return false;
}

library_needs input_file::needs() const {
  return linked_ ? in_file(path(), [&] { return read_library_needs(*contents_[0].elf, location_.tree_path); })
                 : library_needs();
}

std::vector<std::string_view> input_file::dynamic_symbols() const {
  std::vector<std::string_view> names;
  for (const elf_symbol& symbol : dynamic_symbols_of(*this)) names.push_back(symbol.name);
  return names;
}

std::vector<std::string_view> input_file::inline_functions() const {
  std::vector<std::string_view> names;
  for (const elf_symbol& symbol : dynamic_symbols_of(*this)) {
    if (symbol.is_inline_function()) names.push_back(symbol.name);
  }
  return names;
}

std::unique_ptr<loaded_code> load(const input_file& linked,
                                  const std::unordered_set<std::string_view>& overridden) {
  return std::make_unique<loaded_code>(linked.contents()[0], linked.location().readable, overridden);
}

std::unique_ptr<loaded_code> load(const std::vector<const input_file*>& objects) {
  std::vector<named_file> all;
  for (const input_file* each : objects)
    all.insert(all.end(), each->contents().begin(), each->contents().end());
  return std::make_unique<loaded_code>(all);
}

// libelf can read archives too, but it knows neither thin nor BSD ones, and takes a cut one for a whole one.
// The first 16 bytes of a header name the member:
//
//   a.o/      GNU: a short name                      a.o     BSD: a short name
//   /24       GNU: at offset 24 of the member //     #1/20   BSD: the first 20 bytes of the content
//   /24:68    GNU: as `inner_offset` explains
namespace {

std::uint64_t decimal(std::string_view field) {
  std::uint64_t value = 0;
  if (std::from_chars(field.begin(), field.end(), value).ec != std::errc())
    throw error("is a damaged archive");
  return value;
}

}  // namespace

std::vector<archive_member> archive_members(bytes content) {
  constexpr std::size_t magic_size = 8;
  constexpr std::size_t header_size = 60;
  std::vector<archive_member> members;
  bytes long_names;
  for (std::uint64_t at = magic_size; at < content.size(); at += at % 2) {
    if (!content.holds(at, header_size)) throw error("is cut short: it ends inside a member's header");
    const std::string_view header = content.sub(at, header_size).text();
    if (!ends_with(header, "`\n")) throw error("is a damaged archive");
    const std::string_view name = header.substr(0, 16);
    const bool numbered = name[0] == '/' && name[1] >= '0' && name[1] <= '9';
    const bool table = name[0] == '/' && !numbered;
    const std::uint64_t size = table || !is_thin_archive(content) ? decimal(header.substr(48, 10)) : 0;
    if (!content.holds(at + header_size, size)) throw error("is cut short: it ends inside a member");
    archive_member member{name, content.sub(at + header_size, size), at};
    at += header_size + size;
    if (starts_with(name, "//")) long_names = member.content;
    if (table) continue;
    if (numbered) {
      const std::string_view rest = long_names.from(decimal(name.substr(1))).text();
      member.name = rest.substr(0, rest.find("/\n"));
      const std::size_t colon = name.find(':');
      if (colon != name.npos) member.inner_offset = decimal(name.substr(colon + 1));
    } else if (starts_with(name, "#1/") && name[3] != ' ') {
      const std::uint64_t length = decimal(name.substr(3));
      member.name = member.content.sub(0, length).string_at(0);
      member.content = member.content.from(length);
    } else {
      member.name = name.substr(0, std::min(name.find('/'), name.find_last_not_of(' ') + 1));
    }
    if (!starts_with(member.name, "__.SYMDEF")) members.push_back(member);
  }
  return members;
}

}  // namespace cuconst::tool
