// libdw does the decoding. The work here is to find the unit that covers an address, to index a unit's
// variables once, and to see past nvcc's temporary files and CUDA's inline wrappers to the user's source.
#include "tool/elf/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <new>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "tool/elf/debug_types.hpp"
#include "tool/elf/elf.hpp"
#include "tool/util/mapped_file.hpp"

namespace cuconst::tool {
namespace {

std::string normalised(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
  return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

// The file's number counts in the unit that holds the attribute, which need not be the unit of `die`.
source_line place_of(Dwarf_Die& die, unsigned file_attribute, unsigned line_attribute) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, file_attribute, &attribute), &index) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  return {normalised(unit, dwarf_filesrc(files, index, nullptr, nullptr)),
          static_cast<int>(number_of(die, line_attribute))};
}

std::uint64_t address_of(Dwarf_Die& variable) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &operations, &count) != 0 ||
      count != 1) {
    return 0;
  }
  if (operations->atom == DW_OP_addr) return operations->number;
  Dwarf_Attribute indirect;
  Dwarf_Addr address = 0;
  const bool indexed = operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index;
  if (!indexed || dwarf_getlocation_attr(&location, operations, &indirect) != 0) return 0;
  return dwarf_formaddr(&indirect, &address) == 0 ? address : 0;
}

// The calls that were inlined around `code`, outermost first. A lambda's code lies outside the function that
// has it, but its entry lies inside that function's, and is found only by searching `everywhere`.
void collect_inlined_calls(Dwarf_Die& scope, std::uint64_t code, std::vector<Dwarf_Die>& calls,
                           bool everywhere, int depth = 0) {
  if (depth > deepest_nesting) return;
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    const bool has_code =
        tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
    const bool holds_it = has_code && dwarf_haspc(&child, code) > 0;
    if (holds_it && tag == DW_TAG_inlined_subroutine) calls.push_back(child);
    if (holds_it || everywhere || tag == DW_TAG_namespace)
      collect_inlined_calls(child, code, calls, everywhere, depth + 1);
  });
}

bool has_dwarf(const elf_file& elf) {
  return elf.find(".debug_info") != nullptr || elf.find(".zdebug_info") != nullptr;
}

// Without this libdw would end the process, with the exit status of a finding.
__attribute__((noreturn)) void run_out_of_memory() { throw std::bad_alloc(); }

// nvcc gives such a namespace a name of its own before the host compiler sees it.
bool mentions_anonymous_namespace(std::string_view name) {
  return name.find("(anonymous namespace)") != std::string_view::npos ||
         name.find("_GLOBAL__N") != std::string_view::npos;
}

}  // namespace

class debug_info::reader {
 public:
  explicit reader(const std::string& path) {
    try {
      const mapped_file file(path);
      const elf_file elf(file.content());
      const std::string home = has_dwarf(elf) ? path : find_debug_file(path, elf);
      if (!home.empty()) {
        descriptor_ = open(home.c_str(), O_RDONLY | O_CLOEXEC);
        index_units(dwarf_begin(descriptor_, DWARF_C_READ));
      } else if (elf.find(".gnu_debuglink") != nullptr) {
        why_unreadable = "its separate debug file was not found, or is from another build";
      }
    } catch (const error&) {
      // The file has gone, and so has no debug information.
    }
  }
  explicit reader(const elf_file& elf) {
    if (has_dwarf(elf)) index_units(dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr));
  }
  ~reader() {
    dwarf_end(dwarf_);
    if (descriptor_ >= 0) close(descriptor_);
  }
  reader(const reader&) = delete;
  reader& operator=(const reader&) = delete;

  std::string why_unreadable;

  struct unit {
    Dwarf_Die lines;    // has the line table
    Dwarf_Die entries;  // differs from `lines` with -gsplit-dwarf
    bool indexed = false;
  };

  unit* unit_of(std::uint64_t code) {
    auto found = ranges_.upper_bound(code);
    if (found == ranges_.begin() || code >= (--found)->second.first) return nullptr;
    return &units_[found->second.second];
  }

  Dwarf_Die* variable_at(std::uint64_t address, std::uint64_t code) {
    if (unit* likely = unit_of(code)) {
      index_variables(*likely);
    } else if (code != 0) {
      // Its file has no debug information, unless it is the constructor that clang writes, which no unit
      // claims.
      return search(address, searched_of_clang_, is_of_clang);
    }
    return search(address, searched_, [](unit&) { return true; });
  }

  // For a variable that `variable_at` gave.
  bool has_anonymous_type(Dwarf_Die& variable) const {
    std::optional<Dwarf_Die> type = innermost_type_of(variable);
    if (!type) return false;
    const char* name = dwarf_diename(&*type);
    const bool has_anonymous_argument = name != nullptr && mentions_anonymous_namespace(name);
    return has_anonymous_argument || in_anonymous_namespace_.count(type->addr) != 0;
  }

 private:
  static bool is_of_clang(unit& each) {
    Dwarf_Attribute attribute;
    const char* producer = dwarf_formstring(dwarf_attr(&each.entries, DW_AT_producer, &attribute));
    return producer != nullptr && std::string_view(producer).find("clang") != std::string_view::npos;
  }

  // Indexes the units that pass the test, from `next` on, until one has the variable.
  Dwarf_Die* search(std::uint64_t address, std::size_t& next, bool (*is_wanted)(unit&)) {
    for (; variables_.count(address) == 0 && next < units_.size(); ++next) {
      if (is_wanted(units_[next])) index_variables(units_[next]);
    }
    const auto found = variables_.find(address);
    return found != variables_.end() ? &found->second : nullptr;
  }

  void note_damage() {
    if (why_unreadable.empty())
      why_unreadable = std::string("it is damaged or of a form that libdw lacks (") + dwarf_errmsg(-1) + ")";
  }

  void index_units(Dwarf* opened) {
    dwarf_ = opened;
    if (dwarf_ == nullptr) return note_damage();
    dwarf_new_oom_handler(dwarf_, run_out_of_memory);
    int status = 0;
    Dwarf_CU* at = nullptr;
    std::uint8_t type = 0;
    Dwarf_Die die;
    Dwarf_Die split;
    while ((status = dwarf_get_units(dwarf_, at, &at, nullptr, &type, &die, &split)) == 0) {
      if (dwarf_tag(&die) == DW_TAG_invalid) note_damage();
      if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
      if (type == DW_UT_skeleton && split.addr == nullptr)
        why_unreadable = "a .dwo file of -gsplit-dwarf was not found";
      Dwarf_Addr base = 0;
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
        // The linker puts the functions that it discards at 0 or 1.
        if (start > 1 && start < end) ranges_.try_emplace(start, end, units_.size());
      }
      units_.push_back({die, type == DW_UT_skeleton && split.addr != nullptr ? split : die});
    }
    if (status < 0 || units_.empty()) note_damage();
  }

  void index_variables(unit& in) {
    if (!std::exchange(in.indexed, true)) index_scope(in.entries, 0, false);
  }

  void index_scope(Dwarf_Die& scope, int depth, bool is_anonymous) {
    for_each_child(scope, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (is_anonymous) in_anonymous_namespace_.insert(child.addr);
      if (tag == DW_TAG_namespace && depth < deepest_nesting) {
        const char* name = dwarf_diename(&child);
        index_scope(child, depth + 1, is_anonymous || name == nullptr || mentions_anonymous_namespace(name));
      }
      if (tag != DW_TAG_variable) return;
      if (const std::uint64_t address = address_of(child)) variables_.emplace(address, child);
    });
  }

  int descriptor_ = -1;
  Dwarf* dwarf_ = nullptr;
  std::vector<unit> units_;
  std::size_t searched_ = 0;
  std::size_t searched_of_clang_ = 0;
  std::map<std::uint64_t, std::pair<std::uint64_t, std::size_t>> ranges_;  // start: end and unit
  std::unordered_map<std::uint64_t, Dwarf_Die> variables_;
  std::unordered_set<const void*> in_anonymous_namespace_;
};

debug_info::debug_info(const std::string& path) : reader_(std::make_unique<reader>(path)) {}
debug_info::debug_info(const elf_file& elf) : reader_(std::make_unique<reader>(elf)) {}
debug_info::~debug_info() = default;

source_line debug_info::line_of(std::uint64_t code, std::string_view kernel) {
  reader::unit* unit = reader_->unit_of(code);
  Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(&unit->lines, code) : nullptr;
  if (row == nullptr) return {};
  source_line place{normalised(unit->lines, dwarf_linesrc(row, nullptr, nullptr))};
  dwarf_lineno(row, &place.line);
  if (!is_library_header(place.file) && kernel.empty()) return place;
  std::vector<Dwarf_Die> calls;
  collect_inlined_calls(unit->entries, code, calls, false);
  if (calls.empty()) collect_inlined_calls(unit->entries, code, calls, true);
  const auto is_in_kernel = [&] {
    const char* name = dwarf_diename(&calls.back());
    return name != nullptr && std::string_view(name, std::strcspn(name, "<")) == kernel;
  };
  for (; !calls.empty() && (is_library_header(place.file) || is_in_kernel()); calls.pop_back()) {
    place = place_of(calls.back(), DW_AT_call_file, DW_AT_call_line);
  }
  return place;
}

std::string debug_info::source_of(std::uint64_t code) {
  reader::unit* unit = reader_->unit_of(code);
  const char* name = unit != nullptr ? dwarf_diename(&unit->entries) : nullptr;
  if (name == nullptr || *name == '<') return {};
  const std::string_view stem = stem_of_nvcc_temporary(name);
  if (stem.empty()) return std::string(base_name(name));
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(&unit->lines, &files, &count) != 0) count = 0;
  for (const char* extension : {".cu", ".cpp", ".cc", ".cxx", ".c"}) {
    std::string wanted = std::string(stem) + extension;
    for (std::size_t index = 0; index < count; ++index) {
      const char* file = dwarf_filesrc(files, index, nullptr, nullptr);
      if (file != nullptr && base_name(file) == wanted) return wanted;
    }
  }
  return std::string(stem) + ".cu";
}

std::string debug_info::build_folder_of(std::uint64_t code) {
  reader::unit* unit = reader_->unit_of(code);
  return unit != nullptr ? normalised(unit->lines, "") : "";
}

declaration debug_info::declaration_of(std::uint64_t address, std::uint64_t code) {
  Dwarf_Die* variable = reader_->variable_at(address, code);
  if (variable == nullptr) return {};
  declaration found{place_of(*variable, DW_AT_decl_file, DW_AT_decl_line), holds_function_pointer(*variable)};
  found.has_anonymous_type = reader_->has_anonymous_type(*variable);
  if (const std::optional<field> first = field_at(*variable, 0))
    found.starts_with_float = first->kind == field::form::floating;
  Dwarf_Attribute attribute;
  Dwarf_Die earlier;
  if (dwarf_formref_die(dwarf_attr(variable, DW_AT_specification, &attribute), &earlier) != nullptr) {
    found.extern_place = place_of(earlier, DW_AT_decl_file, DW_AT_decl_line);
  }
  return found;
}

std::optional<field> debug_info::field_of(std::uint64_t address, std::uint64_t code, std::uint64_t offset) {
  Dwarf_Die* variable = reader_->variable_at(address, code);
  return variable != nullptr ? field_at(*variable, offset) : std::nullopt;
}

const std::string& debug_info::why_unreadable() const { return reader_->why_unreadable; }

bool is_library_header(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::string_view folder = path.substr(0, path.size() - name.size());
  const bool is_ours = ends_with(folder, "/cuconst/detail/") || ends_with(folder, "/include/cuconst/");
  return is_ours || ends_with(name, ".cudafe1.stub.c") || name == "cuda_runtime.h" ||
         name == "device_functions.h" || name == "string_fortified.h";
}

std::string_view stem_of_nvcc_temporary(std::string_view path) {
  constexpr std::string_view suffix = ".cudafe1.cpp";
  std::string_view name = base_name(path);
  if (!ends_with(name, suffix)) return {};
  name.remove_suffix(suffix.size());
  if (starts_with(name, "tmpxft_")) name.remove_prefix(name.find('_', name.find('-')) + 1);
  // With several architectures the name also has the last of them.
  return name.substr(0, name.rfind(".compute_"));
}

// A separate debug file belongs to the build if the build ids agree or, where there is none, if its checksum
// is the one in the link. A stale one would put declarations at the wrong addresses.
namespace {

std::string build_id(const elf_file& elf) {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf.handle(), &id);
  return hexadecimal(bytes(id, size > 0 ? size : 0).text());
}

std::uint32_t checksum_of(bytes content) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
}

bool belongs(const std::string& candidate, const std::string& id, std::uint32_t checksum) {
  try {
    const mapped_file file(candidate);
    const elf_file elf(file.content());
    if (elf.find(".debug_info") == nullptr) return false;
    return id.empty() ? checksum_of(file.content()) == checksum : build_id(elf) == id;
  } catch (const error&) {
    return false;
  }
}

}  // namespace

std::string find_debug_file(const std::string& path, const elf_file& elf) {
  const std::string system_folder = "/usr/lib/debug";
  const std::string id = build_id(elf);
  std::vector<std::string> candidates;
  if (id.size() > 2) {
    candidates.push_back(system_folder + "/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug");
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(elf.handle(), &checksum)) {
    std::error_code ignored;
    const std::string folder = std::filesystem::canonical(path, ignored).parent_path();
    const std::string name(base_name(link));
    candidates.insert(candidates.end(),
                      {folder + "/" + name, folder + "/.debug/" + name, system_folder + folder + "/" + name});
  }
  for (const std::string& candidate : candidates) {
    if (belongs(candidate, id, checksum)) return candidate;
  }
  return {};
}

}  // namespace cuconst::tool
