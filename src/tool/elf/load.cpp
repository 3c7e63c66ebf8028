// Ties the ELF readers together. A linked file is treated as a set of one file.
#include "tool/elf/load.hpp"

#include <map>
#include <optional>

#include "tool/elf/debug_info.hpp"
#include "tool/elf/load_steps.hpp"
#include "tool/util/mapped_file.hpp"

namespace cuconst::tool {

struct loaded_code::state {
  std::vector<named_file> files;
  std::optional<object_link> link;  // of objects
  image linked_image;               // otherwise
  std::string linked_path;          // from which that can be read
  std::optional<mapped_file> debug_mapping;
  std::optional<elf_file> debug_file;
  std::map<std::size_t, std::unique_ptr<debug_info>> debug_infos;  // by index into `files`

  const image& memory() const { return link ? link->result() : linked_image; }

  std::size_t index_at(std::uint64_t address) const {
    const image_section* section = memory().section_at(address);
    return section != nullptr ? section->object : 0;
  }

  std::unique_ptr<debug_info> read_debug_info(std::size_t index) {
    const named_file& file = files[index];
    if (link) {
      in_file(file.name, [&] { link->relocate_debug_sections(index); });
      return std::make_unique<debug_info>(*file.elf);
    }
    // Only by path can libdw find the files that -gsplit-dwarf and dwz put beside a file.
    const elf_file& elf = debug_file ? *debug_file : *file.elf;
    const bool complete = elf.find(".debug_info") != nullptr && elf.find(".debug_addr") == nullptr &&
                          elf.find(".gnu_debugaltlink") == nullptr;
    return complete ? std::make_unique<debug_info>(elf) : std::make_unique<debug_info>(linked_path);
  }
};

loaded_code::loaded_code(const named_file& linked, const std::string& path,
                         const std::unordered_set<std::string_view>& overridden)
    : state_(std::make_unique<state>()) {
  state_->files = {linked};
  state_->linked_path = path;
  in_file(linked.name, [&] {
    const elf_file& elf = *linked.elf;
    const std::string debug_path =
        elf.find(".symtab") == nullptr ? find_debug_file(state_->linked_path, elf) : "";
    if (!debug_path.empty()) state_->debug_file.emplace(state_->debug_mapping.emplace(debug_path).content());
    state_->linked_image = load_linked(elf, state_->debug_file ? *state_->debug_file : elf, overridden);
  });
}

loaded_code::loaded_code(const std::vector<named_file>& objects) : state_(std::make_unique<state>()) {
  state_->files = objects;
  state_->link.emplace(state_->files);
}

loaded_code::~loaded_code() = default;

const image& loaded_code::memory() const { return state_->memory(); }
bool loaded_code::is_linked() const { return !state_->link; }
std::string loaded_code::name() const { return name_of_all(state_->files); }

const std::string& loaded_code::file_at(std::uint64_t address) const {
  return state_->files[state_->index_at(address)].name;
}

debug_info& loaded_code::debug_info_at(std::uint64_t address) {
  const std::size_t index = state_->index_at(address);
  std::unique_ptr<debug_info>& info = state_->debug_infos[index];
  if (!info) info = state_->read_debug_info(index);
  return *info;
}

std::vector<gap> loaded_code::debug_gaps() const {
  std::vector<gap> found;
  for (const auto& [index, info] : state_->debug_infos) {
    if (!info || info->why_unreadable().empty()) continue;
    found.push_back({&gaps::unreadable_debug, 1,
                     "the debug information of " + state_->files[index].name +
                         " could not be read: " + info->why_unreadable()});
  }
  return found;
}

std::vector<bytes> loaded_code::sections_named(std::string_view name) const {
  std::vector<bytes> found;
  for (const named_file& file : state_->files) {
    if (const elf_section* section = file.elf->find(name)) found.push_back(section->content);
  }
  return found;
}

}  // namespace cuconst::tool
