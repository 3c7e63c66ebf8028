// How load.cpp makes an image out of ELF: of a linked file in load_linked.cpp, and of objects in
// load_objects.cpp, from the same steps.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tool/elf/elf.hpp"
#include "tool/elf/image.hpp"
#include "tool/elf/load.hpp"

namespace cuconst::tool {

// The image of an executable or shared library. `symbols` is the file itself or its debug file. An inline
// function named in `overridden` counts as an import, because at run time another file's definition wins.
image load_linked(const elf_file& elf, const elf_file& symbols,
                  const std::unordered_set<std::string_view>& overridden);

// Does nothing for a section that is not loaded, or that only the loader reads.
void add_section(image& to, const elf_section& section, std::uint64_t address, std::size_t object);

// `address_of` gives a symbol's address, or 0 if it has none.
void add_function_symbols(image& to, const std::vector<elf_symbol>& symbols,
                          const std::function<std::uint64_t(const elf_symbol&)>& address_of);
void add_variable_symbols(image& to, const elf_file& elf, const std::vector<elf_symbol>& symbols,
                          const std::function<std::uint64_t(const elf_symbol&)>& address_of);

// The last step: sorts the lists, and finds the functions.
void finish(image& made);

// Sorted, not overlapping, and each inside a code section. The image's other lists must be sorted.
std::vector<address_range> function_ranges(const image& in);

// For an error that cannot be laid to one of them.
inline std::string name_of_all(const std::vector<named_file>& files) {
  return files[0].name + (files.size() > 1 ? " or another of the objects" : "");
}

// Objects have no addresses yet, and they call each other. So they are linked here, in memory and just far
// enough: sections get addresses, the first of several definitions wins as it does in a real link, and
// relocations are applied in place. That is how an inline setter of which only one body survives is seen.
class object_link {
 public:
  // The objects' bytes must be writable. Errors name the object.
  explicit object_link(const std::vector<named_file>& objects);
  object_link(const object_link&) = delete;
  object_link& operator=(const object_link&) = delete;

  const image& result() const { return image_; }

  // Makes one object's DWARF agree with the image. Call it once, before libdw reads the object.
  void relocate_debug_sections(std::size_t index);

 private:
  struct placed_object {
    const elf_file* elf;
    std::vector<std::uint64_t> sections;  // addresses; 0 if discarded or not loaded
    std::vector<std::uint64_t> symbols;
  };

  struct definition {
    std::uint64_t address = 0;
    bool weak = false;
  };

  void place(std::size_t index, std::unordered_set<std::string_view>& groups);
  void resolve(placed_object& object);
  void relocate(const placed_object& object, const elf_section& table, bytes content);
  std::uint64_t allocate(std::uint64_t size, bool far);
  std::uint64_t offset_table_slot(std::uint64_t value);

  image image_;
  std::vector<placed_object> objects_;
  std::unordered_map<std::string_view, definition> globals_;
  std::unordered_map<std::uint64_t, std::uint64_t> slots_;
  std::uint64_t next_near_;
  std::uint64_t next_far_;
};

}  // namespace cuconst::tool
