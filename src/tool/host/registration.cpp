// Lists the fat binaries by their wrappers, has the processor's code run the constructors, and counts the
// modules whose registration was not found.
#include "tool/host/registration.hpp"

#include <cuconst/detail/declaration.h>

#include "tool/device/device_code.hpp"
#include "tool/device/fatbin.hpp"
#include "tool/host/processor.hpp"

namespace cuconst::tool {
namespace {

constexpr std::size_t most_containers = 100'000;

void read_wrappers(const image& in, const image_section& section,
                   std::map<std::uint64_t, registered_module>& modules, std::vector<bytes>& device_links) {
  for (std::uint64_t at = 0; section.content.holds(at, sizeof(fatbin_wrapper)); at += 8) {
    const auto wrapper = section.content.read<fatbin_wrapper>(at);
    if (wrapper.magic != fatbin_wrapper::expected_magic) continue;
    if (modules.size() + device_links.size() == most_containers) {
      throw error("has over 100,000 fat binaries, the limit");
    }
    const auto pointer = in.pointer_at(section.start + at + offsetof(fatbin_wrapper, container));
    const bytes rest = in.bytes_at(pointer.value_or(0));
    if (rest.empty()) throw error("has a fat binary wrapper that points to nothing");
    const bytes container = rest.sub(0, fatbin_size(rest));
    fatbin_entries(container);  // throws if it is damaged, even if no rule would have unpacked it
    if (wrapper.version == fatbin_wrapper::of_device_link) {
      device_links.push_back(container);
    } else if (wrapper.version == fatbin_wrapper::of_module) {
      registered_module& module = modules[section.start + at];
      module.container = container;
      module.relocatable = in.lies_in(pointer.value_or(0), section_role::relocatable_device_code);
    } else {
      throw error("has a fat binary wrapper of an unknown version");
    }
  }
}

bool is_empty_module(bytes container) {
  const device_code code = read_device_code(container);
  return why_unreadable(fatbin_entries(container)).empty() && code.variables.empty() &&
         code.functions.empty();
}

// A later toolkit may keep some wrappers in a section of another name, as it did for tile kernels. Their
// containers then lie between those that are known. So does the empty one of nvcc's link, whose wrapper an
// optimiser drops.
std::size_t count_stray_containers(const image& in, const std::map<std::uint64_t, registered_module>& modules,
                                   const std::vector<bytes>& device_links) {
  std::unordered_set<const char*> known;
  for (const auto& [wrapper, module] : modules) known.insert(module.container.data());
  for (const bytes link : device_links) known.insert(link.data());
  std::size_t count = 0;
  for (const image_section& section : in.sections) {
    if (section.role != section_role::device_code) continue;
    try {
      for (const bytes each : containers_in(section.content))
        count += known.count(each.data()) == 0 && !is_empty_module(each) ? 1 : 0;
    } catch (const error&) {
      ++count;  // what is there is not even a container
    }
  }
  return count;
}

std::optional<shared_declaration> declaration_at(const image& in, std::uint64_t address) {
  using record = cuconst_declaration;
  constexpr std::size_t longest_text = 4096;
  const auto pointer = [&](std::size_t field) { return in.pointer_at(address + field).value_or(0); };
  const auto text = [&](std::size_t field) {
    const std::string_view rest = in.bytes_at(pointer(field)).text().substr(0, longest_text);
    return std::string(rest.substr(0, rest.find('\0')));
  };
  shared_declaration found;
  found.address = address;
  found.placeholder = pointer(offsetof(record, placeholder_));
  if (found.placeholder == 0) return std::nullopt;
  const auto stored = in.bytes_at(address).read<record>(0);
  found.size = stored.size_;
  found.line = stored.line_;
  found.flags = stored.flags_;
  found.type = text(offsetof(record, type_));
  found.written = text(offsetof(record, written_));
  found.file = text(offsetof(record, file_));
  found.unit = text(offsetof(record, unit_));
  found.locate = pointer(offsetof(record, locate_));
  if (const auto name = in.variable_names.find(found.placeholder); name != in.variable_names.end()) {
    found.symbol = name->second;
  }
  if (found.written.empty() || found.file.empty()) return std::nullopt;
  // Older headers spell this parameter without the underscore, and their records mean something else.
  if (found.type.find("Type_") == std::string::npos)
    throw error("was built with the headers of cuconst 0.2; rebuild it with this version");
  return found;
}

// A compiler or a sanitizer may pad between the records, so each aligned place is tried.
std::vector<shared_declaration> read_shared_declarations(const image& in) {
  constexpr std::uint64_t alignment = alignof(cuconst_declaration);
  std::vector<shared_declaration> all;
  for (const image_section& section : in.sections) {
    if (section.role != section_role::shared_declarations) continue;
    for (std::uint64_t at = 0; section.content.holds(at, sizeof(cuconst_declaration));) {
      std::optional<shared_declaration> found = declaration_at(in, section.start + at);
      at += found ? sizeof(cuconst_declaration) : alignment;
      if (found) all.push_back(std::move(*found));
    }
  }
  return all;
}

}  // namespace

registrations read_registrations(const image& in) {
  registrations result;
  std::map<std::uint64_t, registered_module> unregistered;
  for (const image_section& section : in.sections) {
    if (section.role == section_role::wrappers) read_wrappers(in, section, unregistered, result.device_links);
  }
  result.stray = count_stray_containers(in, unregistered, result.device_links);
  processor::read_constructors(in, unregistered, result);
  result.shared = read_shared_declarations(in);
  for (const auto& [wrapper, module] : unregistered) {
    // nvcc's link adds an empty module, which can be left without a constructor.
    if (!is_empty_module(module.container)) ++result.unexplained;
  }
  return result;
}

}  // namespace cuconst::tool
